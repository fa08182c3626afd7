import pytest

from gazelet.errors import GazeletError
from gazelet.screen import Screen
from gazelet.storage.recording import RecordingWriter, read_recording


@pytest.fixture
def folder(tmp_path):
    writer = RecordingWriter(tmp_path, Screen(640, 480, 400, 300), 500)
    writer.add(b"one", 0.0, (1.5, 2), 900)
    writer.add(b"two", 0.1, None, 900)
    return tmp_path


def test_it_opens_while_it_is_still_being_written(folder):
    recording = read_recording(folder)
    assert (recording.screen, recording.focal_px, recording.distance_mm) == (
        Screen(640, 480, 400, 300),
        900,
        500,
    )
    rows = [(row.file.read_bytes(), row.time_s, row.target) for row in recording.rows]
    assert rows == [(b"one", 0, (1.5, 2)), (b"two", 0.1, None)]


def test_it_is_never_recorded_over(folder):
    with pytest.raises(GazeletError, match="exists already"):
        RecordingWriter(folder, Screen(640, 480), None)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1,,,../x.jpg", "inside the recording"),
        ("1,,,C:\\x.jpg", "inside the recording"),
        (",,,x.jpg", "time_s is missing"),
        ("0,,,x.jpg", "goes back"),
        ("1,5,,x.jpg", "one coordinate"),
        ("1,700,5,x.jpg", "off the 640 x 480 screen"),
    ],
)
def test_a_wrong_row_is_named(folder, line, cause):
    with (folder / "frames.csv").open("a") as index:
        index.write(line)
    with pytest.raises(GazeletError, match=f"line 4: .*{cause}"):
        read_recording(folder)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "JSON object"),
        ("{}", "needs width_px"),
        ('{"version": 2}', "Update gazelet"),
        ('{"screen": {"width_px": -1}}', "positive number"),
        ('{"screen": {"width_px": 1, "Width_px": 2}}', "given twice"),
    ],
)
def test_a_wrong_description_is_named(folder, text, cause):
    (folder / "recording.json").write_text(text)
    with pytest.raises(GazeletError, match=cause):
        read_recording(folder)


def test_either_of_its_files_names_it(folder):
    assert (
        read_recording(folder / "frames.csv")
        == read_recording(folder / "recording.json")
        == read_recording(folder)
    )
