import math

import pytest

from gazelet import Attention, Event, GazeletError, Region, read_regions

LEFT, RIGHT = Region("left", 0, 0, 100, 100), Region("right", 100, 0, 100, 100)


def fixation(x, start_s, end_s, **more):
    return Event("fixation", start_s, end_s, x, 50, math.nan, math.nan, **more)


def test_dwell_first_look_and_visits_come_from_finished_fixations():
    events = [
        fixation(10, 1.0, 1.1, finished=False),
        fixation(10, 1.0, 1.25),
        fixation(90, 1.5, 2.0),
        Event("saccade", 2.0, 2.25, 150, 50, 90, 50),
        fixation(500, 2.25, 2.5),
        fixation(20, 2.5, 2.75),
        fixation(20, 9.0, 9.25),  # after looking away for long
    ]
    tallies = Attention([LEFT, RIGHT], events).tallies
    assert vars(tallies["left"]) == {
        "dwell_s": 1.25,
        "first_look_s": 1,
        "visit_count": 3,
        "fixation_count": 4,
    }
    assert (tallies["right"].dwell_s, math.isnan(tallies["right"].first_look_s)) == (0, True)


def test_neighbours_share_no_fixation_and_rectangles_of_one_name_are_one_region():
    regions = [LEFT, RIGHT, Region("both", 0, 0, 150, 100), Region("both", 50, 0, 150, 100)]
    tallies = Attention(regions, [fixation(100, 0, 1), fixation(190, 1, 2)]).tallies
    assert [(each.dwell_s, each.visit_count) for each in tallies.values()] == [(0, 0), (2, 1), (2, 1)]


def test_a_spreadsheets_file_reads_like_a_clean_one(tmp_path):
    path = tmp_path / "regions.csv"
    path.write_bytes(
        b"\xef\xbb\xbfMy regions;;;;\r\nName;Top;Left;Width;Height\r\n;;;;\r\nmenu;2;1,5;30;40\r\n"
    )
    assert read_regions(path) == [Region("menu", 1.5, 2, 30, 40)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "0 regions"),
        ("menu,0,0,,40", "line 2: a cell is empty"),
        ("menu,0.1,0.1,0.5,0.5", "in pixels"),
        ("menu,0,0,wide,40", "plain number"),
        ("menu,0,0,9,9\n" * 1001, "1001 regions"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, rows, cause):
    (tmp_path / "regions.csv").write_text("name,left,top,width,height\n" + rows)
    with pytest.raises(GazeletError, match=cause):
        read_regions(tmp_path / "regions.csv")


@pytest.mark.parametrize(
    ("last", "names"), [("Total,30,20,300,90", "ab"), ("SUM,,,300,", "ab"), ("Total,5,600,200,40", "abT")]
)
def test_a_row_of_sums_is_no_region_but_a_shops_total_is(tmp_path, last, names):
    (tmp_path / "r.csv").write_text(f"name,left,top,width,height\na,10,10,100,40\nb,20,10,200,50\n{last}\n")
    assert "".join(region.name[0] for region in read_regions(tmp_path / "r.csv")) == names
