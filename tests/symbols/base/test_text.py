from symbols.base.text import escaped, first_control, printable, storable

HOSTILE = "é\n\x1b[2J\u202e\ud800\0."


def test_each_way_of_making_text_safe():
    assert storable(HOSTILE) == "é\n\x1b[2J\u202e?."
    assert storable(b"a\xff") == "a\ufffd"
    assert printable(HOSTILE) == "é[2J."
    assert printable(HOSTILE, " ") == "é  [2J   ."
    assert escaped(HOSTILE) == r"é\n\x1b[2J\u202e\ud800\x00."


def test_spaces_joiners_and_characters_newer_than_python_are_text():
    text = "a\u00a0b\u3000c\u200cd\U0001f469\u200d\U0001f4bb\U0001fae9\uf8ff"
    assert printable(text) == escaped(text) == storable(text) == text
    assert first_control(text) is None


def test_an_embedding_is_text_but_is_not_printed_into_a_line():
    assert first_control("\u2067name") is None
    assert printable("\u2067name") == "name"
    assert escaped("\u2067name") == r"\u2067name"


def test_a_lone_surrogate_is_a_control_character():
    assert first_control("a\udcffb") == "\udcff"
