"""The Windows download under Wine, for a new user who has no Python. It is one file, to unpack it once."""

import json
import re
import shutil
import time
from pathlib import Path

import pytest

from gazelet.pointer.layout import PALETTE, grid_keys
from gazelet.simulator.rig import WIDE_SCREEN
from support.carer import Answerer, hit_follows, use_the_screen
from support.desktop import PATIENCE_S, wait_for
from support.rig import REPOSITORY
from support.sitter import WANTED, seated
from support.windows import USER, Windows
from support.writer import TAB, Writer, meanwhile, middle

GUEST = Path(__file__).parent / "guest"
FILE_TESTS = (
    *("files", "storage", "cli/test_overwrite.py", "keyboard/test_words.py"),
    *("peripheral/test_sd_card.py", "sources/test_files.py"),
)


class Carer(Answerer):
    def answer(self, title, key):
        """Wine may drop a key that comes as its window opens."""
        for _ in range(12):
            super().answer(title, key)
            again_s = time.monotonic() + 20
            while time.monotonic() < again_s:
                if not self.desktop.title().startswith(title):
                    return
                time.sleep(0.05)


@pytest.fixture(scope="module")
def computer(tmp_path_factory):
    computer = Windows(tmp_path_factory.mktemp("windows"))
    yield computer
    computer.close()


@pytest.fixture
def windows(computer):
    computer.log_in()
    yield computer
    computer.switch_off()
    if (log := computer.home / "app.log").exists():
        print(log.read_text("utf-8"))
    computer.forget_gazelet()


def open_notepad(windows, texts):
    windows.collect(texts, "windows.guest.notepad", json.loads)
    wait_for(lambda: texts, "Notepad")


def write_please(sitter, texts):
    """With as many tries as it takes. How well a person types is for the tests on Linux."""
    showing, writer = sitter.desktop.floating, Writer(sitter, None)
    key = next(key for key in grid_keys(PALETTE, WIDE_SCREEN) if key.command == "keyboard")
    while "keyboard" not in showing():
        yield from sitter.rest(0.4, (960, 100))
        yield from sitter.rest(4, TAB, until=lambda: "palette" in showing())
        if "palette" in showing():
            yield from sitter.rest(4, middle(key), until=lambda: "keyboard" in showing())
    sitter.simulator.look_at(960, 100)
    yield from meanwhile(lambda: texts)
    while True:
        yield from writer.glance("please")
        yield from writer.press("accept")


def test_from_the_first_start_to_a_click_and_after_a_restart_to_a_word(windows):
    carer, clicks = Carer(windows), []
    windows.collect(clicks, "support.buttons", str.split)
    wait_for(lambda: windows.find(WANTED), "the page of buttons")
    with seated(windows, mouse=False) as sitter:
        sitter.script = use_the_screen(sitter)
        windows.open(windows.downloaded("gazelet.exe"), "--source", sitter.port)
        carer.answer("Use this camera?", "Return")
        carer.answer("What will the person wear?", "1")
        carer.answer("Can the person move their head?", "2")
        carer.answer("Start gazelet at every login?", "1")
        wait_for(lambda: "Result" in dict(sitter.titles), "the end of the calibration")
        hit_follows(clicks)
        assert list(windows.home.rglob("*.gazelet"))

        windows.switch_off()
        texts = []
        sitter.script = write_please(sitter, texts)
        windows.log_in()
        open_notepad(windows, texts)
        wait_for(lambda: "please " in texts[-1].lower() or sitter.failure, "the word")
        assert sitter.failure is None
        assert "Traceback" not in (windows.home / "app.log").read_text("utf-8")


def test_it_looks_for_cameras_and_adds_itself_to_the_start_menu(windows):
    # Wine's shortcuts cannot hold the user's name.
    (windows.user_folder.parents[1] / "gazelet").symlink_to(windows.user_folder / "Downloads" / "gazelet")
    shortcut = rf"C:\users\{USER}\AppData\Roaming\Microsoft\Windows\Start Menu\Programs\gazelet.lnk"
    carer = Carer(windows)
    for path in (r"C:\gazelet\gazelet.exe", shortcut):
        wait_for(lambda: not carer.desktop.title(), "an empty desktop")
        windows.open(path)
        carer.sees("No camera was found")
        windows.switch_off()
        windows.log_in()


def test_the_demo_prints_a_small_error_and_saves_its_picture(windows):
    printed = windows.run("gazelet", "demo", "--picture", picture := rf"C:\users\{USER}\map.png")
    assert float(re.search(r"mean error +\S+ +\S+ +(\S+)\n", printed)[1]) < 1.5
    assert f"Saved {picture}" in printed
    assert (windows.user_folder / "map.png").stat().st_size


def test_it_lacks_only_video_lsl_and_what_belongs_to_other_systems(windows):
    shutil.copy(GUEST / "imports.py", windows.user_folder / "Downloads" / "gazelet" / "_internal")
    lacking = set(windows.run("gazelet", "-P", "-m", "imports").split())
    assert lacking - {"Xlib", "fcntl", "tty"} == {"av", "pylsl"}


def test_without_a_loudspeaker_its_helper_says_so(windows):
    helper = windows.start("gazelet", "-P", "-m", "gazelet.keyboard.speaker", "--click")
    assert helper.communicate("", PATIENCE_S)[1].strip() == "There is no sound: check the loudspeakers"


def test_any_letter_is_typed_as_it_is_despite_caps_lock_and_shortcuts_work(windows):
    texts, text = [], "Zoë's 2 Łódź ^ привет"
    open_notepad(windows, texts)
    windows.run("windows.guest.keystrokes", text)
    wait_for(lambda: texts[-1] == f"{text} one", "the text")


def test_the_tests_of_files_and_profiles_pass(windows):
    paths = [REPOSITORY / "tests" / "host" / name for name in FILE_TESTS]
    of_unix = "test_profiles_and_recordings_are_private"
    printed = windows.run(
        "pytest", "-p", "no:cacheprovider", "-k", f"not {of_unix}", "--quiet", "-rs", *paths
    )
    assert "skipped" not in printed
