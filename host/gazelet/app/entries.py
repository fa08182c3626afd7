"""gazelet's entry in the system's launcher, and the one that starts it at login. Both are this user's own.

Linux: freedesktop.org's Desktop Entry and Autostart specifications. Windows: a Start menu shortcut, and the
Run key. macOS: a bundle in ~/Applications, and a LaunchAgent that opens it.
"""

import plistlib
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path, user_data_path

from gazelet.app.icon import save_icon
from gazelet.errors import GazeletError
from gazelet.files.atomic import write_atomically, write_errors
from gazelet.storage import profile_store

NAME, PURPOSE = "gazelet", "Point, click and type by eye"
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
MACOS_ID = "org.gazelet.app"


def icon_path(suffix: str = ".png") -> Path:
    path = profile_store.home() / f"icon{suffix}"
    if not path.exists():
        save_icon(path)
    return path


def app_command() -> list[str]:
    windowless = Path(sys.executable).with_name("pythonw.exe")
    return [str(windowless) if windowless.exists() else sys.executable, "-P", "-m", "gazelet", "app"]


def add_to_launcher() -> None:
    if sys.platform == "win32":
        _write_shortcut()
    elif sys.platform == "darwin":
        _write_bundle()
    else:
        write_atomically(user_data_path("applications") / f"{NAME}.desktop", desktop_entry(app_command()))


def start_at_login(wanted: bool) -> None:
    if sys.platform == "win32":
        _set_run_key(wanted)
        return
    path = _login_file()
    if not wanted:
        with write_errors(path):
            path.unlink(missing_ok=True)
    elif sys.platform == "darwin":
        job = {"Label": MACOS_ID, "ProgramArguments": ["/usr/bin/open", str(_bundle())], "RunAtLoad": True}
        write_atomically(path, plistlib.dumps(job))
    else:
        write_atomically(path, desktop_entry(app_command()))


def renew() -> None:
    """Makes the entries open this copy of gazelet. A login entry that was removed stays removed."""
    add_to_launcher()
    start_at_login(_has_run_key() if sys.platform == "win32" else _login_file().exists())


def desktop_entry(command: Sequence[str]) -> bytes:
    quoted = ('"' + re.sub(r'(["`$\\])', r"\\\1", word).replace("%", "%%") + '"' for word in command)
    values = {
        "Type": "Application",
        "Name": NAME,
        "Comment": PURPOSE,
        "Exec": " ".join(quoted),
        "Icon": str(icon_path()),
        "Terminal": "false",
        "Categories": "Utility;Accessibility;",
    }
    lines = (f"{key}=" + value.replace("\\", r"\\").replace("\n", r"\n") for key, value in values.items())
    return "\n".join(["[Desktop Entry]", *lines, ""]).encode(errors="surrogateescape")


def _login_file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"{MACOS_ID}.plist"
    return user_config_path("autostart") / f"{NAME}.desktop"


def _bundle() -> Path:
    return Path.home() / "Applications" / f"{NAME}.app"


def _write_bundle() -> None:
    contents = _bundle() / "Contents"
    facts = {
        "CFBundleIdentifier": MACOS_ID,
        "CFBundleName": NAME,
        "CFBundleExecutable": NAME,
        "CFBundleIconFile": "icon.icns",
        "CFBundlePackageType": "APPL",
        "LSArchitecturePriority": ["arm64", "x86_64"],  # or macOS asks for Rosetta, to run a script
        "LSUIElement": True,  # its process has no window, so its icon would bounce in the Dock
        "NSCameraUsageDescription": "gazelet watches your eyes to move the pointer.",
    }
    write_atomically(contents / "Info.plist", plistlib.dumps(facts))
    save_icon(contents / "Resources" / "icon.icns")
    write_atomically(script := contents / "MacOS" / NAME, f"#!/bin/sh\nexec {shlex.join(app_command())}\n")
    script.chmod(0o755)


def _write_shortcut() -> None:
    import pythoncom
    from win32com.shell import shell, shellcon

    program, *words = app_command()
    try:
        link = pythoncom.CoCreateInstance(
            shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
        )
        link.SetPath(program)
        link.SetArguments(subprocess.list2cmdline(words))
        link.SetDescription(PURPOSE)
        link.SetIconLocation(str(icon_path(".ico")), 0)
        folder = shell.SHGetFolderPath(0, shellcon.CSIDL_PROGRAMS, None, 0)
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(Path(folder, f"{NAME}.lnk")), True)
    except pythoncom.com_error as error:
        raise GazeletError(f"Windows would not add gazelet to the Start menu: {error.strerror}") from error


def _has_run_key() -> bool:
    if sys.platform == "win32":
        import winreg

        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, NAME))
    return False


def _set_run_key(wanted: bool) -> None:
    if sys.platform == "win32":  # for mypy, which knows winreg only there
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            if wanted:
                winreg.SetValueEx(key, NAME, 0, winreg.REG_SZ, subprocess.list2cmdline(app_command()))
            else:
                with suppress(FileNotFoundError):
                    winreg.DeleteValue(key, NAME)
