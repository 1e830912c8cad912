from crashboard.dashboard.presenters.side_by_side import MAX_CALLS, lay_out
from ingest.crash import Frame, InlinedCall
from ingest.grouping.matching import Basis, Likeness
from symbols.binaries.key_table import FunctionKey


def named(*functions):
    return [Frame("libapp.so", function=function) for function in functions]


def unnamed(offset, build="aa", code=None):
    key = code and FunctionKey(code, True, False, "", "", 10, "")
    return Frame("libvendor.so", build_id=build, image_offset=offset, code_key=key)


def rows(old, new, *pairs, basis=Basis.STACKS):
    """Each pair is the position of a new frame, and then that of an old one."""
    laid_out = lay_out(old, new, Likeness(1, "", basis, pairs))
    return [
        (row.old and row.old.label, row.relation, row.new and row.new.label) for row in laid_out
    ]


def test_calls_that_were_not_compared_line_up_by_name():
    old = named("abort", "check", "decode(int)", "play", "main")
    new = named("raise", "abort", "decode(long)", "seek", "main")
    assert rows(old, new, (2, 2)) == [
        (None, "only-new", "raise"),
        ("abort", "same", "abort"),
        ("check", "only-old", None),
        ("decode", "same", "decode"),
        ("play", "different", "seek"),
        ("main", "same", "main"),
    ]


def test_a_rename_marks_the_scope_that_changed():
    likeness = Likeness(1, "", Basis.RENAMED, pairs=((0, 0),))
    (row,) = lay_out(named("acme::bind"), named("acme::rt::bind"), likeness)
    assert row.relation == "renamed"
    assert row.old_pieces == [("acme::", False), ("bind", False)]
    assert row.new_pieces == [("acme::", False), ("rt::", True), ("bind", False)]


def test_an_inlined_call_stands_beside_the_frame_that_it_was():
    new = [Frame("libapp.so", function="rt::run", inlined=[InlinedCall("rt::bind")])]
    assert rows(named("bind", "run"), new, (0, 0), (0, 1), basis=Basis.RENAMED) == [
        ("bind", "renamed", "rt::bind"),
        ("run", "renamed", "rt::run"),
    ]


def test_one_address_in_two_builds_is_not_called_the_same():
    old, new = [unnamed(0x10), unnamed(0x20)], [unnamed(0x10, build="bb"), unnamed(0x20)]
    assert rows(old, new, (0, 0)) == [("0x10", "unnamed", "0x10"), ("0x20", "same", "0x20")]


def test_a_doubtful_name_confirms_nothing():
    doubtful = [Frame("libapp.so", function="JNI_OnLoad", name_is_doubtful=True)]
    assert rows(named("JNI_OnLoad"), doubtful, (0, 0))[0][1] == "unnamed"


def test_a_deep_stack_is_cut():
    deep = named(*["recurse"] * 500)
    assert len(rows(deep, deep, (400, 400))) == MAX_CALLS


def test_unnamed_calls_are_twins_or_differ_only_on_evidence():
    old = [unnamed(1, code="aa"), unnamed(2, code="bb"), unnamed(3), unnamed(4)]
    new = [unnamed(5, "bb", "aa"), unnamed(6, "bb", "cc"), unnamed(7, "bb"), unnamed(8)]
    relations = [relation for _, relation, _ in rows(old, new, (0, 0), basis=Basis.TWINS)]
    assert relations == ["twin", "different", "unnamed", "different"]
