from symbols.base.text import escaped, printable, storable

HOSTILE = "é\n\x1b[2J\u202e\ud800\0."


def test_each_way_of_making_text_safe():
    assert storable(HOSTILE) == "é\n\x1b[2J\u202e?."
    assert storable(b"a\xff") == "a\ufffd"
    assert printable(HOSTILE) == "é[2J."
    assert printable(HOSTILE, " ") == "é  [2J   ."
    assert escaped(HOSTILE) == r"é\n\x1b[2J\u202e\ud800\x00."
