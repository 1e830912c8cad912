import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.grouping import short_name
from ingest.grouping.text.function_names import MAX_NAME, key_name

CXX = [
    ("main", "main"),
    ("pool::Worker::run(int, char const*) const", "pool::Worker::run"),
    ("void pool::fill<float, 4>(float*)", "pool::fill"),
    (
        "std::vector<int, std::allocator<int> > const& pool::Ids<long>::all() const &",
        "pool::Ids::all",
    ),
    ("unsigned long long* pool::next<int>()", "pool::next"),
    ("std::enable_if<(N < 4), bool>::type pool::small<3>(int)", "pool::small"),
    ("std::enable_if<(N > 4), bool>::type pool::big<5>(int)", "pool::big"),
    ("decltype(fp->size()) pool::size_of<Box*>(Box*)", "pool::size_of"),
    ("pool::(anonymous namespace)::grow(int)", "pool::grow"),
    ("std::__ndk1::mutex::lock()", "std::mutex::lock"),
    ("std::__1::__thread_proxy[abi:ne180100]<int>(void*)", "std::__thread_proxy"),
    ("absl::lts_20240116::Mutex::Lock()", "absl::Mutex::Lock"),
    ("pool::Box::~Box()", "pool::Box::~Box"),
    ("pool::Box::operator()(int) const", "pool::Box::operator()"),
    ("pool::Box::operator[](unsigned long)", "pool::Box::operator[]"),
    ("pool::Box::operator->() const", "pool::Box::operator->"),
    ("pool::Box::operator<(pool::Box const&)", "pool::Box::operator<"),
    ("std::ostream& pool::operator<< <int>(std::ostream&, int)", "pool::operator<<"),
    ("bool pool::operator><int>(int, int)", "pool::operator>"),
    ("pool::Box::operator unsigned long() const", "pool::Box::operator unsigned long"),
    ("operator new[](unsigned long)", "operator new"),
    ("pool::run(int)::$_3::operator()() const", "pool::run::{closure}"),
    ("pool::run(int)::'lambda0'(int)::operator()(int) const", "pool::run::{closure}"),
    ("pool::run(int) const::{lambda(int)#2}::operator()(int) const", "pool::run::{closure}"),
    ("invocation function for block in pool::run(int)", "pool::run::{closure}"),
    ("non-virtual thunk to pool::Box::draw()", "pool::Box::draw"),
    ("pool::grow(int) (.cold.1)", "pool::grow"),
    ("pool::grow(int) (.__uniq.1234.llvm.5678)", "pool::grow"),
    ("pool::grow(int) [clone .isra.0]", "pool::grow"),
    ("pool_grow.part.0.llvm.77", "pool_grow"),
    ('pool::grow(this=0x0000600000c04000, name="a (b") [opt]', "pool::grow"),
    ('pool_open(path="a.db", flags=2)', "pool_open"),
    ("pool::grow(std::vector<int, std::alloc", "pool::grow"),
    ("pool::grow(int, void (Box*) block_pointer)", "pool::grow"),
    ("__dl_abort", "abort"),
    ("memcpy@plt", "memcpy"),
    ("com.example.Player$Loader.start", "com.example.Player$Loader.start"),
]
RUST = [
    ("pool::grow::h0123456789abcdef", "pool::grow"),
    ("pool::Box<T>::grow::{{closure}}::h0123456789abcdef", "pool::Box::grow::{closure}"),
    ("pool[9f3c2a1b]::grow::<u8>::{closure#0}", "pool::grow::{closure}"),
    ("<pool::Box<T> as core::ops::Drop>::drop", "pool::Box::drop"),
    ("<&mut pool::Box as core::fmt::Write>::write_str", "pool::Box::write_str"),
    (
        "_$LT$pool..Box$LT$T$GT$$u20$as$u20$core..ops..Drop$GT$::drop::h0123456789abcdef",
        "pool::Box::drop",
    ),
    ("pool::run::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef", "pool::run::{closure}"),
]
OBJC = [
    ("-[Player start:at:]", "-[Player start:at:]"),
    ("+[Player(Queue) shared]", "+[Player shared]"),
    ('-[Player start:](self=0x0000600000c04000, _cmd="start:")', "-[Player start:]"),
    ("-[Player start:].cold.1", "-[Player start:]"),
    ("__16-[Player start:]_block_invoke.12", "-[Player start:] {closure}"),
    ("__upload_block_invoke_2", "upload::{closure}"),
]
SWIFT = [
    ("Player.start()", "Player.start"),
    ("Player.start(at:with:)", "Player.start(at:with:)"),
    ("specialized Player.start<A>(_:at:)", "Player.start(_:at:)"),
    ("@objc Player.start(_:)", "Player.start"),
    ("Player.start(time=3, self=0x0000600000c04000)", "Player.start"),
    (
        "closure #2 in implicit closure #1 in static Player.start(at:)",
        "Player.start(at:) {closure}",
    ),
    ("protocol witness for View.body.getter in conformance Home", "View.body.getter"),
    ("partial apply for thunk for @escaping @callee_guaranteed () -> ()", "thunk"),
    (
        "App.Player.start(at: Swift.Int, done: (Swift.Bool) -> ()) async throws -> ()",
        "App.Player.start(at:done:)",
    ),
    ("App.Player.volume.getter : Swift.Float", "App.Player.volume.getter"),
    ("App.Player.(load in _0123456789ABCDEF0123456789ABCDEF)() -> ()", "App.Player.load"),
    (
        "closure #1 (Swift.Int) -> () in (extension in App):App.Player.stop() -> ()",
        "App.Player.stop {closure}",
    ),
    ("generic specialization <Swift.Int> of App.sum<A>(A) -> A", "App.sum"),
    ("(1) await resume partial function for App.Player.stop() async -> ()", "App.Player.stop"),
    ("Swift runtime failure: Index out of range", "Swift runtime failure: Index out of range"),
]


@pytest.mark.parametrize(("function", "expected"), CXX + RUST + OBJC + SWIFT)
def test_short_name(function, expected):
    assert short_name(function) == expected


def test_swift_names_agree_between_tools():
    assert key_name("App.Player.start(at: Swift.Int) -> ()") == key_name("Player.start(at:)")
    assert key_name("App.start() -> ()") == key_name("start()")


def test_swift_labels_tell_overloads_apart():
    assert key_name("List.table(_:didSelect:)") != key_name("List.table(_:cellFor:)")


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(st.sampled_from([*"()<>[]{}:.$#@-&, a1", "operator", " in ", "->", "::"]), min_size=1)
)
def test_any_name_is_shortened_without_error(pieces):
    assert 0 < len(short_name("x" + "".join(pieces))) <= MAX_NAME
    assert key_name("".join(pieces)) is not None


@pytest.mark.parametrize("piece", ["<", "(", "a", "a::", " const", "$_1", "a:", "static "])
def test_a_huge_name_is_cut(piece):
    assert len(short_name("f" + piece * 200_000)) <= MAX_NAME
