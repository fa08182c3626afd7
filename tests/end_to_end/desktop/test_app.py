"""`gazelet app` as a carer meets it: opened with no terminal, and answered with a real mouse and keys."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from gazelet.pointer.layout import ADJUSTING, LEAVING, PALETTE, grid_keys
from gazelet.simulator.rig import WIDE_SCREEN
from gazelet.storage import profile_store
from gazelet.storage.profile import load_profile
from support.carer import Answerer, hit_follows, use_the_screen
from support.desktop import PATIENCE_S, SECOND, TESTS, wait_for
from support.sitter import SCREENSHOTS, seated
from support.tools import require

# .ci/run names the one that it has installed from a wheel.
INSTALLED = os.environ.get("GAZELET_TEST_APP")
OPEN = [INSTALLED] if INSTALLED else [sys.executable, "-c", "from gazelet.cli.main import *; open_app()"]


class Carer(Answerer):
    def __init__(self, desktop, folder):
        super().__init__(desktop)
        self.login_entry = folder / "config" / "autostart" / "gazelet.desktop"
        self.launcher_entry = folder / "data" / "applications" / "gazelet.desktop"
        self.opened = folder / "opened"
        (viewer := folder / "xdg-open").write_text(
            f'#!/bin/sh\necho "$1" > "$0.draft"; mv "$0.draft" "{self.opened}"'
        )
        viewer.chmod(0o755)
        self.variables = desktop.variables | {
            "PATH": f"{folder}:{os.environ['PATH']}",
            "XDG_CONFIG_HOME": str(folder / "config"),
            "XDG_DATA_HOME": str(folder / "data"),
            "PYTHONPATH": f"{TESTS / 'support' / 'plugged_in'}:{TESTS}",
        }
        self._groups = []

    def open(self, command=OPEN):
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        self._groups.append(subprocess.Popen(command, env=self.variables, start_new_session=True, **streams))
        return self._groups[-1]

    def log_in(self):
        """GLib reads the entry, as it does for GNOME."""
        self.open([require("gio"), "launch", self.login_entry])

    def chooses_the_wide_screen(self):
        self.answer("Is the camera on this screen?", "2")
        wait_for(lambda: self.desktop.find("#e3e7ec"), "the question on the next screen")
        self.answer("Is the camera on this screen?", "Return")

    def unplugs(self, listing):
        """Then the person's gaze cannot get in the way of a real mouse."""
        listing.write_text("")
        wanted, unwanted = {"tab", "notice"}, {"ring", "lens"}
        wait_for(lambda: self.desktop.floating().keys() & (wanted | unwanted) == wanted, "the notice")

    def clicks(self, *commands):
        """On the tab, and then on a key of each page."""
        left, top, *_ = wait_for(lambda: self.desktop.floating().get("tab"), "the tab")
        self.desktop.click_real_mouse(SECOND[0] + left + 40, SECOND[1] + top + 70)
        box = None
        for command, rows in commands:
            box = wait_for(
                lambda last=box: (now := self.desktop.floating().get("palette")) != last and now, command
            )
            if SCREENSHOTS:
                subprocess.run(["sleep", "1"])
                self.desktop.save(f"{SCREENSHOTS}/App {command}.png")
            key = next(key for key in grid_keys(rows, WIDE_SCREEN) if key.command == command)
            self.desktop.click_real_mouse(
                SECOND[0] + round(key.left) + 30, SECOND[1] + round(key.bottom) - 30
            )

    def leave(self):
        for program in self._groups:
            with suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)
            program.wait()


@pytest.fixture
def carer(desktop, tmp_path, home):
    carer = Carer(desktop, tmp_path)
    yield carer
    carer.leave()
    print((home / "app.log").read_text())


def test_from_the_first_start_to_a_click_and_again_by_the_login_entry(desktop, carer, clicks, home):
    with seated(desktop) as sitter:
        sitter.script, carer.variables["GAZELET_TEST_PORT"] = use_the_screen(sitter), str(sitter.port)
        program = carer.open()
        carer.chooses_the_wide_screen()
        carer.answer("Use this camera?", "Return")
        carer.answer("What will the person wear?", "3")
        wait_for(carer.opened.exists, "the strip's PDF")
        assert carer.opened.read_text().endswith("gazelet-strip.pdf\n")
        carer.answer("What will the person wear?", "1")
        carer.answer("Can the person move their head?", "1")
        carer.answer("Start gazelet at every login?", "1")
        hit_follows(clicks)
        assert not load_profile(profile_store.locate(None)).head_movement
        assert not [title for title, _ in sitter.titles if title.startswith("Slowly")]
        assert Path(carer.launcher_entry.read_text().split("Icon=")[1].splitlines()[0]).is_file()

        program.terminate()
        assert program.wait(PATIENCE_S) == 0
        sitter.unplug()
        carer.log_in()
        carer.sees("gazelet cannot point yet")
        sitter.plug_in()
        wait_for(lambda: "tab" in carer.desktop.floating(), "the tab")
        hit_follows(clicks)
        assert sitter.failure is None
        assert "Traceback" not in (home / "app.log").read_text()
        carer.leave()


def test_with_a_webcam_it_runs_once_comes_back_after_a_crash_and_quits(carer, store, clicks, home, tmp_path):
    (listing := tmp_path / "webcams").write_text("")
    carer.variables["GAZELET_TEST_WEBCAM"] = str(listing)
    program = carer.open([sys.executable, "-m", "gazelet", "app"])
    carer.chooses_the_wide_screen()
    carer.answer("No camera was found", "space")
    listing.write_text("Integrated Camera\n")
    carer.answer("Use this camera?", "Return")
    carer.answer("There is a calibration already", "1")
    carer.answer("Start gazelet at every login?", "2")
    hit_follows(clicks)
    assert not carer.login_entry.exists()

    listing.write_text("Another camera\n")
    os.kill(int(Path(f"/proc/{program.pid}/task/{program.pid}/children").read_text()), signal.SIGSEGV)
    carer.answer("gazelet cannot point yet", "space")
    assert "Integrated Camera is not plugged in" in (home / "app.log").read_text()
    second = carer.open()
    carer.answer("gazelet is running already", "Return")
    assert second.wait(PATIENCE_S) == 0
    listing.write_text("Another camera\nIntegrated Camera\n")
    hit_follows(clicks)

    carer.unplugs(listing)
    carer.clicks(("settings", PALETTE), ("set up", ADJUSTING))
    carer.answer("Is the camera on this screen?", "Escape")
    carer.sees("gazelet cannot point yet")
    listing.write_text("Integrated Camera\n")
    hit_follows(clicks)

    carer.unplugs(listing)
    carer.clicks(("leave", PALETTE), ("quit", LEAVING))
    assert program.wait(PATIENCE_S) == 0
