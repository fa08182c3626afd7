import os
import plistlib
import subprocess
import sys

import pytest
from PIL import Image

from gazelet.app import entries
from support.desktop import wait_for
from support.tools import require

ODD_NAME = 'Zoë\'s "100%" $HOME `x` \\'


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """Their Python is a script in an oddly named folder, and writes down its arguments."""
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    # GLib looks for the program before it has read "%%" as "%".
    (python := tmp_path / ODD_NAME.replace("%", "") / "python").parent.mkdir()
    python.write_text('#!/bin/sh\necho "$@" > "$HOME/draft" && mv "$HOME/draft" "$HOME/started"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    return tmp_path


def arguments_given(user):
    wait_for((user / "started").exists, "the program's start")
    return (user / "started").read_text().rstrip("\n")


def launch(entry):
    no_bus = {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={entry}.no-bus"}
    subprocess.run([require("gio"), "launch", entry], check=True, env=os.environ | no_bus)


def test_glib_starts_the_app_from_the_launchers_entry(user):
    entries.add_to_launcher()
    launch(user / ".local/share/applications/gazelet.desktop")
    assert arguments_given(user) == "-P -m gazelet app"


def test_a_desktop_entry_keeps_any_argument_as_it_is(user):
    (entry := user / "odd.desktop").write_bytes(entries.desktop_entry(["/bin/touch", str(user / ODD_NAME)]))
    launch(entry)
    wait_for((user / ODD_NAME).exists, "the file of that name")


def test_renewing_follows_a_moved_program_and_brings_back_no_removed_login_entry(user, monkeypatch):
    entry = user / ".config/autostart/gazelet.desktop"
    entries.start_at_login(True)
    monkeypatch.setattr(sys, "executable", "/moved/python")
    entries.renew()
    assert 'Exec="/moved/python"' in entry.read_text()
    entries.start_at_login(False)
    entries.renew()
    assert not entry.exists()


def test_on_macos_a_launch_agent_opens_a_bundle_that_runs_the_app(user, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    entries.add_to_launcher()
    entries.start_at_login(True)
    job = plistlib.loads((user / "Library/LaunchAgents/org.gazelet.app.plist").read_bytes())
    contents = user / job["ProgramArguments"][-1] / "Contents"
    facts = plistlib.loads((contents / "Info.plist").read_bytes())
    assert job["RunAtLoad"]
    with Image.open(contents / "Resources" / facts["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"
    subprocess.run([contents / "MacOS" / facts["CFBundleExecutable"]], check=True)
    assert arguments_given(user) == "-P -m gazelet app"
