"""The PDF, as another program renders it."""

import math
import subprocess
from itertools import pairwise

import cv2
import numpy as np
import pytest

import gazelet
from gazelet.printable import net, sheet
from gazelet_firmware.formats import strip_dimensions as card
from support.simulated import posed_camera, unblinking
from support.tools import require

PX_PER_MM = 10
PAGES_MM = {"a4": (210, 297), "letter": (215.9, 279.4)}


class Page:
    def __init__(self, paper, number=1):
        command = [
            require("pdftoppm"),
            "-f",
            str(number),
            "-singlefile",
            "-gray",
            "-r",
            str(25.4 * PX_PER_MM),
            "-",
        ]
        content = subprocess.check_output(command, input=sheet.make_pdf(paper))
        self.pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_GRAYSCALE)
        self.size_mm = PAGES_MM[paper]

    def cut(self, origin, left, top, right, bottom):
        """In millimetres right and down from a place on the sheet."""
        x, y = self.size_mm[0] / 2 + origin[0], self.size_mm[1] / 2 - origin[1]
        top, bottom, left, right = (
            round(mm * PX_PER_MM) for mm in (y + top, y + bottom, x + left, x + right)
        )
        return self.pixels[top:bottom, left:right]


@pytest.fixture(scope="module", params=PAGES_MM)
def page(request):
    return Page(request.param)


def dark_runs_mm(line):
    return np.flatnonzero(np.diff(np.r_[0, line < 90, 0])).reshape(-1, 2) / PX_PER_MM


@pytest.mark.parametrize("paper", PAGES_MM)
@pytest.mark.parametrize("number", [1, 2])
def test_a_page_has_its_papers_size_and_all_fits_on_the_other_paper_too(paper, number):
    page = Page(paper, number)
    assert np.array(page.pixels.shape[::-1]) / PX_PER_MM == pytest.approx(page.size_mm, abs=0.2)
    printable = page.cut((0, 0), -210 / 2 + 10, -279.4 / 2 + 10, 210 / 2 - 10, 279.4 / 2 - 10)
    assert np.count_nonzero(printable < 255) == np.count_nonzero(page.pixels < 255)


@pytest.mark.parametrize("origin", [sheet.MARKED_AT, sheet.FLAT_AT])
def test_the_bands_are_true_to_scale_and_nothing_else_is_on_them(page, origin):
    strip = page.cut(origin, -75, 0, 75, 20)
    assert dark_runs_mm(strip[60]) == pytest.approx(np.array([[5, 145]]), abs=0.15)
    assert dark_runs_mm(strip[:, 300]) == pytest.approx(np.array([[4, 8], [12, 16]]), abs=0.15)
    inside = strip[2:-2, 52:-52]
    assert (inside == inside[:, :1]).all()


def test_the_second_page_labels_the_keys_in_their_order():
    command = [require("pdftotext"), "-f", "2", "-layout", "-", "-"]
    text = " ".join(subprocess.check_output(command, input=sheet.make_pdf("a4")).decode().split())
    assert "1. Right click 2. Double click 3. Pause 4. Drag 5. Scroll" in text


def test_the_flag_holds_its_disc_and_nothing_else(page):
    x, y = sheet.MARKED_AT
    flag = page.cut((x, y + math.hypot(15, 25) + 8), -7.8, -7.8, 7.8, 7.8)
    rows, columns = np.nonzero(flag < 255)
    radii_mm = np.hypot(*(np.array([rows, columns]).T - (np.array(flag.shape) - 1) / 2).T) / PX_PER_MM
    assert radii_mm.max() == pytest.approx(card.MARK_RADIUS_MM, abs=0.2)
    assert np.count_nonzero(flag < 128) / PX_PER_MM**2 == pytest.approx(math.pi * 4**2, rel=0.03)


def test_the_ruler_has_a_tick_at_each_millimetre(page):
    ticks = dark_runs_mm(page.cut(sheet.RULER_AT, -1, -6.1, 101, -6)[0] // 2).mean(axis=1) - 1
    assert ticks == pytest.approx(np.arange(101), abs=0.15)


def test_the_glued_walls_hold_the_mark_where_the_tracker_expects_it():
    # Folded down, a wall's distance from the roof on the paper becomes a drop below the roof.
    (front_x, front_y), (back_x, back_y) = net.WALL_FOOT
    knee = np.array([back_y - front_y, back_x - front_x])  # ahead of and above the bands' top edge
    ramp, flag, roof, back = np.diff([0, net.RAMP_END, net.FLAG_END, net.ROOF_END, net.BACK_END])
    assert (np.hypot(*knee), front_x - net.HALF_TAB) == pytest.approx((ramp, flag))
    assert (knee[0], back_x - net.HALF_TAB) == pytest.approx((roof, back))
    above_middle = card.HEIGHT_MM / 2 + knee[1] + net.MARK[1] - net.RAMP_END
    assert (knee[0], -above_middle) == pytest.approx((card.MARK_RAISE_MM, card.MARK_Y_MM))


def test_no_fold_leaves_the_piece():
    outline = np.array(net.MARKED_OUTLINE, np.float32)
    for start, end in net.FOLDS_AWAY + net.FOLDS_TOWARD:
        for one, other in pairwise(np.linspace(start, end, 10)):
            assert cv2.pointPolygonTest(outline, (one + other) / 2, True) > 0


def test_the_tracker_finds_the_printed_flat_strip_on_a_face(page):
    strip = page.cut(sheet.FLAT_AT, -70, 0, 70, 20)
    wearer, bare = (posed_camera(unblinking(0), strip=kind) for kind in ("flat", "absent"))
    height, width = strip.shape
    corners = np.float32([(0, 0), (width, 0), (width, height), (0, height)]) - 0.5
    warp = cv2.getPerspectiveTransform(corners, np.float32(wearer.truth.strip_corners))
    printed = cv2.blur(40 + strip * np.float32(0.7), (5, 5))
    paper, cover = (
        cv2.warpPerspective(layer, warp, (640, 480)) for layer in (printed, np.ones_like(printed))
    )
    picture = cv2.GaussianBlur(paper + (1 - cover) * bare.image, (0, 0), 0.6).astype(np.uint8)

    sample = gazelet.Tracker(method="strip", focal_px=900).process(picture, 0.0)
    pupils = [(sample.left_x_px, sample.left_y_px), (sample.right_x_px, sample.right_y_px)]
    assert np.array(pupils) == pytest.approx(np.array(bare.truth.pupils), abs=2)
    assert sample.distance_mm == pytest.approx(np.linalg.norm(wearer.truth.strip_place.origin), rel=0.01)


def test_the_command_writes_either_paper(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "gazelet-strip.pdf" in run("strip").out
    assert (tmp_path / "gazelet-strip.pdf").read_bytes() == sheet.make_pdf("a4")
    assert run("strip").code == 0  # it knows its own file
    assert run("strip", "--paper", "Letter", "--out", "new/letter.pdf").code == 0
    assert (tmp_path / "new/letter.pdf").read_bytes() == sheet.make_pdf("letter")


@pytest.mark.parametrize(("words", "cause"), [(("--paper", "a3"), "a4, letter"), (("--out", "."), "folder")])
def test_the_command_names_a_mistake(run, words, cause):
    done = run("strip", *words)
    assert done.code != 0
    assert cause in done.err
