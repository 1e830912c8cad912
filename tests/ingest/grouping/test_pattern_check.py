import pytest

from ingest.grouping import Rules, RulesError, short_name
from ingest.grouping.pattern_check import (
    check_function_patterns,
    check_grouping_patterns,
    check_module_patterns,
)


@pytest.mark.parametrize("check", [check_grouping_patterns, check_function_patterns])
@pytest.mark.parametrize(
    ("pattern", "advice"),
    [
        ("acme::Pool<int>::run", "template arguments, as in “acme::Pool::run”"),
        ("acme::Pool<*>::*", "template arguments, as in “acme::Pool::*”"),
        ("acme::run(*", "parentheses, as in “acme::run”"),
        ("acme::run() const", "parentheses, as in “acme::run”"),
        ("(anonymous namespace)::run", "parentheses, as in “run”"),
        ("-[Player(Queue) start]", "parentheses"),
        ("void acme::run", "without types, as in “acme::run”"),
        ("std::__ndk1::mutex::*", "compiler added, as in “std::mutex::*”"),
        ("run.cold.1", "compiler added, as in “run”"),
        ("_ZN4acme3runEv", "demangled"),
        ("acme::run + 12", "offset"),
        ("Acme`run", "the library"),
        ("acme::*, other::*", "one name a line"),
        ("run|stop", "one name a line"),
        ("run_[a-z]*", "only wildcard"),
        ("acme::", "add *"),
        ("libx.a", "static library"),
        ("src/acme/*", "paths"),
        ("___lldb_unnamed_symbol12", "no name"),
        ("run(int)", "without its arguments"),
    ],
)
def test_a_function_pattern_that_cannot_match_is_refused(check, pattern, advice):
    with pytest.raises(RulesError, match="Mine, line 3") as refusal:
        check(f"# a comment, of course\nfine\n{pattern}", "Mine")
    assert advice in str(refusal.value)


@pytest.mark.parametrize(
    ("check", "pattern", "advice"),
    [
        (check_grouping_patterns, "libacme*.so", "write “module:libacme*.so”"),
        (check_grouping_patterns, "module:/data/app/libacme.so", "without its folder"),
        (check_grouping_patterns, "module:", "a file name must follow"),
        (check_grouping_patterns, "__memcpy_aarch64_simd", "as “memcpy”"),
        (check_function_patterns, "libacme.so", "belongs under Modules"),
        (check_function_patterns, "module:Acme", "belongs under Modules"),
        (check_module_patterns, "module:libacme.so", "leave out “module:”"),
        (check_module_patterns, "*/libacme.so", "without its folder"),
        (check_module_patterns, "Acme.framework", "the file inside"),
        (check_module_patterns, "libx.a", "give its functions"),
        (check_module_patterns, "acme.aar", "the .so file inside"),
        (check_grouping_patterns, "module:libx*.a", "give its functions"),
        (check_module_patterns, "acme::*", "not with functions"),
        (check_module_patterns, "liba.so libb.so", "one name a line"),
    ],
)
def test_a_pattern_of_the_wrong_kind_is_refused(check, pattern, advice):
    with pytest.raises(RulesError) as refusal:
        check(pattern)
    assert advice in str(refusal.value)


@pytest.mark.parametrize(
    "function",
    [
        "void acme::Pool<int>::run(int) const",
        "acme::Task::operator()(int)",
        "acme::operator<<(std::ostream&, acme::Id)",
        "acme::Arena::operator new[](unsigned long)",
        "acme::Id::operator unsigned long() const",
        "acme::run()::$_3::operator()() const",
        "module::run()",
        "__23-[Player(Queue) start:]_block_invoke_2",
        "closure #1 in Player.start(at:)",
        "static Point.== infix(_:_:)",
        "outlined copy of Song",
        "<deduplicated_symbol>",
        "Swift runtime failure: Can't remove, it is empty",
    ],
)
def test_a_short_name_is_taken_whole_and_in_part(function):
    name = short_name(function)
    for end in range(1, len(name)):
        check_grouping_patterns(f"{name}\n{name[:end]}*" if name[end - 1].isalnum() else name)


def test_file_names_are_taken():
    names = ["libacme*.so", "libc++_shared.so", "My App (Beta) 2", "[vdso]", "Acme*"]
    check_module_patterns("\n".join(names))
    check_grouping_patterns("\n".join(f"module:{name}" for name in names))


def test_a_stored_pattern_that_cannot_match_still_loads():
    rules = Rules.extended(skip="acme::Pool<int>::run\nwrapper")
    assert rules.match("wrapper", None).role == "skip"
