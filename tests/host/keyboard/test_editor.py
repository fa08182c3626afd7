import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelet.keyboard.editor import Editor
from support.glances import typed_by

STEPS = st.one_of(
    st.tuples(st.just("type_word"), st.sampled_from(["one", "two", ",", "?"])),
    st.tuples(st.just("spell"), st.sampled_from("ae9 .\u0301\u0323")),
    st.tuples(st.just("press"), st.just("backspace")),
    st.sampled_from([("undo",), ("convert_code_point",)]),
)


@given(st.lists(STEPS, max_size=25))
def test_undoing_everything_leaves_the_programs_own_text_whole(steps):
    editor = Editor()
    for name, *arguments in steps:
        if name != "press" or editor.text:
            getattr(editor, name)(*arguments)
        assert typed_by(editor.strokes) == editor.text
    while editor.can_undo:
        editor.undo()
    depth = 0
    for stroke in editor.strokes:
        depth += -1 if stroke.key == "backspace" else 1
        assert depth >= 0
    assert (depth, editor.text) == (0, "")


@pytest.mark.parametrize("code", ["0d", "d800", "110000", "xyz"])
def test_a_code_for_no_printable_character_stays_as_it_is(code):
    editor = Editor()
    for character in code:
        editor.spell(character)
    assert (editor.convert_code_point(), editor.text) == (False, code)
