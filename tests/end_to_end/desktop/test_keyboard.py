"""The keyboard's keystrokes, into a field of a real Chromium."""

import subprocess
import sys
from urllib.parse import quote

import pytest
from Xlib.display import Display

from gazelet.keyboard.editor import Stroke
from gazelet.keyboard.xtest_backend import GROUP_SHIFT, XTestBackend
from support.browser import browser
from support.desktop import PYNPUT, SECOND, wait_for
from support.serving import loopback_only
from support.tools import missing, require

FORM = """<meta charset=utf-8><body style="font: 40px sans-serif; margin: 60px; background: #f4f5f7">
<form onsubmit="sent.push(field.value); field.value = ''; return false">Message<br>
<input id=field autocomplete=off spellcheck=false style="font: inherit; width: 70%; padding: 12px"></form>
<script>sent = []</script>"""


@pytest.fixture(scope="module")
def chromium(shared_desktop, tmp_path_factory):
    window = ("--kiosk", "--test-type", f"--window-position={SECOND[0]},{SECOND[1]}")
    folder, env = tmp_path_factory.mktemp("chromium"), shared_desktop.variables
    with loopback_only() as inside, browser(folder, inside, window, env) as page:
        page.open(f"data:text/html,{quote(FORM)}", *SECOND[2:])
        yield page


@pytest.fixture
def page(chromium):
    chromium.call("Page.bringToFront")
    wait_for(
        lambda: chromium.value("sent = []; field.value = ''; field.focus(); document.hasFocus()"), "focus"
    )
    return chromium


@pytest.fixture
def display(desktop, monkeypatch):
    monkeypatch.setenv("DISPLAY", desktop.name)
    display = Display()
    yield display
    display.close()
    subprocess.run([require("setxkbmap"), "us", "-option", ""], check=True)


def sent_to(page):
    return wait_for(lambda: page.value("sent.shift()"), "the form to be sent")


def strokes(text):
    return [*map(Stroke, text), Stroke("enter")]


@pytest.mark.parametrize("layout", ["us", "fr", "ru", "us,de"])
def test_any_text_arrives_whatever_the_layout_and_with_caps_lock_on(desktop, display, page, layout):
    subprocess.run([require("setxkbmap"), layout, "-option", "grp:sclk_toggle"], check=True)
    for key in ("Scroll_Lock", "Caps_Lock"):  # to the second layout, where there is one
        desktop.press(key)
    assert display.screen().root.query_pointer().mask >> GROUP_SHIFT == layout.count(",")
    before, backend = display.get_keyboard_mapping(8, 248), XTestBackend()
    text = "Sphinx of black quartz, judge my vow: 19 ^~`@<'é Ñ ß € Ω я 中 😀"
    for stroke in strokes(text):
        backend.send([stroke])
        if len(stroke.key) == 1:  # however loaded the machine, Chromium has kept up
            page.await_true(f"field.value.endsWith(String.fromCodePoint({ord(stroke.key)}))")
    assert sent_to(page) == text
    backend.close()
    assert display.screen().root.query_pointer().mask & 0xFF == 2  # Caps Lock, and no other modifier
    desktop.press("Caps_Lock")
    assert not any(display.query_keymap())
    assert [row[:2] for row in display.get_keyboard_mapping(8, 248)] == [row[:2] for row in before]


def test_arrows_modifiers_copy_paste_and_undo_work(display, page):
    backend, command = XTestBackend(), frozenset({"command"})
    backend.send(
        [*map(Stroke, "one two"), Stroke("left", frozenset({"ctrl", "shift"})), Stroke("c", command)]
    )
    backend.send([Stroke("home"), Stroke("v", command), Stroke("delete"), Stroke("end"), Stroke("backspace")])
    backend.send([Stroke("a", command), Stroke("x", command), Stroke("z", command), Stroke("enter")])
    assert sent_to(page) == "twone tw"
    backend.close()


def test_the_backend_of_windows_and_macos_types_through_pynputs_x11_one(desktop, page):
    if not PYNPUT.exists():
        missing("pynput from .ci/install-desktop")
    program = """from gazelet.keyboard.editor import Stroke
from gazelet.keyboard.pynput_backend import PynputKeys
select = Stroke("left", frozenset({"shift"}))
PynputKeys().send([*map(Stroke, "A b1"), select, Stroke("delete"), Stroke("enter")])"""
    subprocess.run([sys.executable, "-c", program], env=desktop.variables, check=True)
    assert sent_to(page) == "A b"
