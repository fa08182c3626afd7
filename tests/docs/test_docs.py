"""The docs' programs run, as do those of released docs, and every relative link has a target."""

import re
from pathlib import Path

import pytest

import gazelet
from gazelet.sources.local import LocalTransport
from gazelet.storage.profile import save_profile
from gazelet_firmware.device.pointer_service import PointerService
from support.fake_training import picture_for, profile_for
from support.fakes import FakeCamera

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("hardware/*.md")])
RELEASED = sorted(Path(__file__).parent.glob("released_*.md"))
FRAME_COUNT = 3000  # enough for a calibration, and an end for a program that reads every sample


def name_of(page):
    return page.relative_to(ROOT).as_posix()


# A snippet that never names gazelet is for another program, and needs that installed.
SNIPPETS = [
    pytest.param(code, id=f"{name_of(page)}-{number}")
    for page in PAGES + RELEASED
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    if "gazelet" in code
]


def plugged_in_device(*_, **__):
    transport = LocalTransport(FakeCamera(live=False, frame_count=FRAME_COUNT))
    transport.device.add(PointerService(transport.device, lambda interface, report: True))
    return transport


@pytest.mark.parametrize("code", SNIPPETS)
def test_a_snippet_runs(code, fake_tracking, monkeypatch, tmp_path, home):
    monkeypatch.setattr("gazelet.client.client.open_transport", plugged_in_device)
    monkeypatch.chdir(tmp_path)
    save_profile(tmp_path / "ada.gazelet", profile_for(), ())
    names = {"gazelet": gazelet, "image": picture_for((0.5, 0.5)), "time_s": 0.0}
    exec(code, names)
    if "calibrate(" in code:
        assert list(home.rglob("*.gazelet"))
    if "tracker.process" in code:
        assert names["sample"].valid


def test_the_python_page_names_all_that_is_public():
    page = (ROOT / "docs/research/python.md").read_text("utf-8")
    assert [name for name in gazelet.__all__ if not re.search(rf"[`.]{name}\b", page)] == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", page.read_text("utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []
