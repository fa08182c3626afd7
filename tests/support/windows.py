"""A Windows computer, as Wine imitates one: a new user, no Python, and the download unpacked in their folder.

Its one monitor is 1920 x 1080, scaled by 1.5. Wine has no USB or webcam here, so a device is a socket.
"""

import re
import shutil
import subprocess
import threading
from zipfile import ZipFile

from support.desktop import PATIENCE_S, Desktop
from support.rig import REPOSITORY, RIG, require_root_folder
from support.tools import missing, require

USER = "Zoë Łoś"  # a space, an accent, and letters that the system's code page lacks
WINE = REPOSITORY / "tools" / "rig" / "wine.sh"
PYTHON = REPOSITORY / "build" / "windows" / "python"  # the one that built the download
SETTINGS = r"""REGEDIT4

[HKEY_CURRENT_USER\Control Panel\Desktop]
"LogPixels"=dword:00000090

[HKEY_CURRENT_USER\Software\Wine\Drivers]
"Audio"=""
"""


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows(Desktop):
    size, monitor, monitors, has_serial_ports = (1920, 1080), (0, 0, 1920, 1080), {}, False

    def __init__(self, folder):
        require_root_folder("wine")
        downloads = sorted(
            (REPOSITORY / "dist").glob("gazelet-*-windows.zip"), key=lambda each: each.stat().st_mtime
        )
        if not (downloads and PYTHON.exists()):
            missing("the download from tools/windows/build.py")
        compositor = require("xcompmgr")  # Windows always blends its windows
        super().__init__(folder)
        self._services.append(subprocess.Popen([compositor], env=self.variables))
        self.user_folder = folder / "wine" / "drive_c" / "users" / USER
        self.home = self.user_folder / "AppData" / "Local" / "gazelet"
        (settings := folder / "settings.reg").write_text(SETTINGS)
        self._wine("wine", "regedit", "/s", windows_path(settings))
        self.switch_off()
        shutil.copy(PYTHON / "ucrtbase.dll", self.user_folder.parents[1] / "windows" / "system32")
        with ZipFile(downloads[-1]) as download:
            download.extractall(self.user_folder / "Downloads" / "gazelet")

    @property
    def variables(self):
        return {
            "DISPLAY": self.name,
            "PATH": "/usr/bin:/bin",
            "HOME": str(self._folder),
            "XDG_RUNTIME_DIR": str(self._folder),
            "RIG": str(RIG),
            "WINEPREFIX": str(self._folder / "wine"),
            "USER": USER,
        }

    def log_in(self):
        """Starts what the registry and the Startup folder ask for."""
        self._wine("wineserver", "--persistent")
        self._wine("wine", "wineboot")

    def switch_off(self):
        """Ends every program at once, with no warning."""
        self._wine("wineserver", "--kill", check=False)
        self._wine("wineserver", "--wait")
        self.end_programs()

    def forget_gazelet(self):
        """Its profiles, answers and login entry. What it has compiled stays."""
        shutil.rmtree(self.home, ignore_errors=True)
        registry = self._folder / "wine" / "user.reg"
        registry.write_bytes(re.sub(rb'(?m)^"gazelet"=.*\n', b"", registry.read_bytes()))

    def open(self, path, *words):
        """As a double click does: with no terminal, and no standard streams."""
        self._wine("wine", "start", path, *words)

    def start(self, module, *words):
        """gazelet's commands come from the download. Any other module runs in Windows' Python."""
        if module == "gazelet":
            return self.launch(WINE, "wine", self.downloaded("gazelet-cli.exe"), *words)
        paths = ";".join(windows_path(REPOSITORY / name) for name in ("host", "firmware", "tests"))
        settings = (f"PYTHONPATH={paths}", "PYTHONIOENCODING=utf-8", "PYTHONDONTWRITEBYTECODE=1")
        return self.launch(WINE, "env", *settings, "wine", PYTHON / "python.exe", "-m", module, *words)

    def run(self, module, *words):
        """Gives the output of a program that succeeds."""
        program = self.start(module, *words)
        out, err = program.communicate("", 4 * PATIENCE_S)
        assert program.returncode == 0, out + err
        return out

    def collect(self, lines, module, parse):
        """Starts it, and adds to the list as it prints."""
        program = self.start(module)
        threading.Thread(target=lambda: lines.extend(map(parse, program.stdout)), daemon=True).start()

    @staticmethod
    def downloaded(name):
        return rf"C:\users\{USER}\Downloads\gazelet\{name}"

    def close(self):
        self.switch_off()
        super().close()
        shutil.rmtree(self._folder / "wine")  # over a gigabyte

    def _wine(self, *words, check=True):
        nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run([WINE, *words], env=self.variables, check=check, timeout=PATIENCE_S, **nowhere)
