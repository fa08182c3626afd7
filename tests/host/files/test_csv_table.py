import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelet.errors import GazeletError
from gazelet.files.csv_table import read_table


def read(folder, content):
    (folder / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    table = read_table(folder / "table.csv", ("file", "time_s"))
    return table.texts("file"), ["empty" if math.isnan(each) else each for each in table.numbers("time_s")]


@pytest.mark.parametrize(
    "text",
    [
        "file,time_s\na,1.5\nb,\n",
        "\ufeffFile;Time S\r\na;1,5\r\n;\r\nb\r\n",
        "My recording, 2026\n\ntime-s\tnote\tFILE\n1.5\tx,y\ta\nN/A\t\tb",
        '"file", "time_s",\r"a", "1,5",\r b , ,\r',
    ],
)
def test_tables_as_people_save_them_read_the_same(tmp_path, text):
    assert read(tmp_path, text) == (["a", "b"], [1.5, "empty"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no column named file, time_s"),
        ("file,when\n", "no column named time_s"),
        ('file,time_s\na,"1,500"\n', "line 2: the comma .* is ambiguous"),
        ("file;time_s\na;1,5\nb;1.500\n", "mix commas and points"),
        ("file,time_s\n\na,1,5\n", "line 3: 3 cells"),
        ("file,time_s\na,soon\n", "line 2: time_s is 'soon'"),
        ("file,time_s\na,inf\n", "line 2: time_s is 'inf'"),
        ('file,time_s\n"a,1\nb,2\n', "quotation marks"),
        ("file,time_s,Time_s\na,1,2\n", "two columns"),
        ("file,time_s\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_doubtful_tables_are_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(GazeletError, match=cause):
        read(tmp_path, content)


@given(st.sampled_from(["", "file,time_s\n"]), st.text('a1.,;"\t\r\n\0 ', max_size=30))
def test_any_text_is_read_or_refused(tmp_path_factory, header, text):
    with contextlib.suppress(GazeletError):
        names, times = read(tmp_path_factory.getbasetemp(), header + text)
        assert len(names) == len(times)


def test_a_mark_that_could_separate_thousands_is_read_only_once_it_is_known(tmp_path):
    def widths(text):
        (tmp_path / "table.csv").write_text(text)
        table = read_table(tmp_path / "table.csv", ("time_s", "width"))
        table.numbers("time_s")
        return table.numbers("width")

    assert widths("time_s;width\n12.033;1.920\n") == widths("time_s\twidth\n0,5\t1,920\n") == [1.92]
    with pytest.raises(GazeletError, match=r"line 2: the point in width '1\.920' is ambiguous"):
        widths("time_s;width\n1;1.920\n2;900\n")


def test_a_file_past_its_limit_is_refused_unread(tmp_path):
    (tmp_path / "table.csv").write_bytes(b"\xff" * (2**20 + 1))
    with pytest.raises(GazeletError, match="larger than 1 MB"):
        read_table(tmp_path / "table.csv", ("file",), max_bytes=2**20)


@pytest.mark.parametrize("header", ["", "time_s,x\n"])
def test_an_endless_line_is_refused_at_its_start(tmp_path, header):
    (tmp_path / "long.csv").write_bytes(header.encode() + b"1," * 2**17 + b"\xff")  # which is never reached
    with pytest.raises(GazeletError, match="has a line of"):
        read_table(tmp_path / "long.csv", ("time_s", "x"))
