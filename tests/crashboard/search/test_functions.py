import pytest
from hypothesis import given
from hypothesis import strategies as st

from crashboard.search import terms
from crashboard.search.filters import FILTERS
from crashboard.search.issues import parse_query
from ingest.grouping import short_name
from ingest.models import Trace
from tests.support import needs
from tests.support.crashes import upload
from tests.support.dated_crashes import on_android, on_ios
from tests.support.search import find_issues

FUNCTIONS = [
    "mix(float const*, unsigned long)",
    "media::Player::tick() const",
    "unsigned long media::count<float, -1>(std::__1::vector<float, std::__1::allocator<float> >&)",
    "Status media::open<char>(char const*)",
    "media::Player::start(int) const::$_0::operator()() const",
    "media::(anonymous namespace)::flush(int) (.cold.1)",
    "media::Pool::operator new(unsigned long)",
    "media::Log::operator<<(char const*)",
    "non-virtual thunk to media::Shape::draw(int)",
    "invocation function for block in media::upload(int)",
    "<media::Song as core::ops::Drop>::drop::h5c1f0e8a9b3d7642",
    "parse.llvm.8812",
    "-[Renderer(Metal) device:didDraw:]",
    "__23-[Player start:at:]_block_invoke_2",
    "closure #1 (Swift.Int) -> () in App.Scene.load(from: Foundation.URL, device: App.GPU) -> ()",
    "specialized static Scene.make(tag:module:)",
    "App.Player.volume.getter : Swift.Float",
    f"media::wide({', '.join(['std::__1::pair<int, long>'] * 60)})",
]


def found(project, query):
    return set(find_issues(project, query))


@pytest.mark.parametrize("function", FUNCTIONS, ids=short_name)
def test_a_function_is_found_however_it_was_copied(project, function):
    issue = on_ios(project, "top", function).issue
    other = on_ios(project, "other", "mixer()", "media::Player::ticker()").issue
    for pasted in (
        function,
        f'"{function}"',
        f"is:open {function} os:ios",
        f"{function} + 48",
        f"Engine.dylib`{function} at player.cpp:12:3",
        f"{short_name(function)} +\N{NO-BREAK SPACE}8 signature",
    ):
        assert found(project, pasted) == {issue}, pasted
        assert found(project, terms.join(parse_query(pasted))) == {issue}, pasted
    assert found(project, f'-"{function}"') == {other}


def test_words_around_a_function_still_count(project):
    both = on_android(project, "mix(int, char)", "decode(long)").issue
    on_android(project, "top", "mix(int, char)")
    for query in (
        "decode mix(int, char)",
        "mix(int, char) decode",
        "mix(int, char) decode(long)",
        "(decode(long)+8)",
        "mix(int, char) -top()",
    ):
        assert found(project, query) == {both}, query


def test_a_message_is_not_taken_for_a_function(project):
    on_android(project, "std::mutex::mutex()", "media::Queue::size()")
    for title, message in [
        ("lock", "pthread_mutex_lock called on a destroyed mutex (0x7b)"),
        ("grow", "malloc(): corrupted top size"),
        ("check", "assertion failed: !empty() in size()"),
    ]:
        issue = on_android(project, title, message=message).issue
        assert found(project, message) == found(project, f'"{message}"') == {issue}


def test_a_source_file_is_found_with_its_line(project):
    issue = on_ios(project, "mix(int) at player.cpp:12 ").issue
    on_ios(project, "other(int) at multiplayer.cpp:12 ")
    assert found(project, "mix player.cpp:12") == found(project, "player.cpp:12") == {issue}


@given(st.lists(st.sampled_from([*'a()<>[]{} -"`+1', "::", "void ", " in ", "a.b", " os:a "])))
def test_any_text_can_be_read(pieces):
    query = "".join(pieces)
    for term in terms.parse(query, FILTERS):
        assert term.value.replace('"', "") in query.replace('"', "")


def test_every_function_of_the_corpus_finds_its_issue(project):
    for path in sorted(needs.corpus().glob("*/*")):
        if not path.name.endswith(".expect.json"):
            upload(project, path.read_bytes())
    issues = {}
    for trace in Trace.objects.select_related("signature__issue"):
        crash = trace.resolved
        for frame in (*crash.frames, *crash.exception_frames):
            for function in filter(None, [frame.function, *(c.function for c in frame.inlined)]):
                for shown in (function, short_name(function)):
                    issues.setdefault(shown, set()).add(trace.signature.issue)

    assert len(issues) > 500
    assert [shown for shown, own in issues.items() if not own <= found(project, shown)] == []
