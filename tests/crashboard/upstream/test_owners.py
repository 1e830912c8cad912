import pytest

from crashboard.upstream.owner_rules import KNOWN, OwnerRule
from crashboard.upstream.owners import chain
from crashboard.upstream.trackers import Kind, Tracker
from ingest.crash import Kind as CrashKind
from ingest.crash import Platform
from ingest.grouping.text.globs import Globs
from tests.ingest.formats.samples import only
from tests.ingest.grouping.stacks import ABORT, THREAD, crash

OURS = Tracker(Kind.GITHUB, "https://github.com/example/app")


def names(*stack, libraries=(), platform=Platform.ANDROID, **fields):
    return [owner.name for owner in chain(crash(*stack, platform=platform, **fields), libraries)]


@pytest.mark.parametrize(
    ("spec", "owner"),
    [
        ("App`void tflite::Run<int>(int)", "LiteRT"),
        ("libtensorflowlite_jni.so`0x10", "LiteRT"),
        ("App`cpuinfo_initialize", "cpuinfo"),
        ("App`MlasGemm", "ONNX Runtime"),
        ("App`mediapipe::Graph::Run()", "MediaPipe"),
        ("App`ggml_graph_compute", "llama.cpp"),
        ("libwhisper.so`ggml_graph_compute", "whisper.cpp"),
        ("Cmlx`0x10", "MLX"),
        ("App`ncnn::Net::load()", "ncnn"),
        ("App`paddle::lite::Program::Run()", "Paddle Lite"),
        ("libarmnn.24.dylib`0x10", "Arm NN"),
        ("App`cv::resize()", "OpenCV"),
        ("App`-[RCTView layout]", "React Native"),
        ("App`facebook::hermes::Runtime::call()", "Hermes"),
        ("libworklets.so`0x10", "Reanimated"),
        ("libflutter.so`SkCanvas::drawRect()", "Flutter"),
        ("App`SkCanvas::drawRect()", "Skia"),
        ("libhwui.so`SkCanvas::drawRect()", "Android"),
        ("App`Skeleton::draw()", "Your app"),
        ("librealm-jni.so`realm::Table::get()", "Realm Java"),
        ("App`sqlite3_step", "SQLite"),
        ("App`webrtc::Call::Stop()", "WebRTC"),
        ("libunity.so`0x10", "Unity"),
        ("App`FluidAudio.Speaker.say() -> ()", "FluidAudio"),
        ("libGLESv2_adreno.so`0x10", "Qualcomm Adreno driver"),
        ("libGLES_mali.so`0x10", "Arm Mali driver"),
        ("libusc.so`0x10", "Imagination PowerVR driver"),
        ("libapp.so`draw(tflite::Tensor*)", "Your app"),
        ("libapp.so`Cache<cv::Mat>::get()", "Your app"),
    ],
)
def test_who_owns_a_frame(spec, owner):
    assert names(spec) == [owner]


def test_every_listed_tracker_and_vendor_is_usable():
    for library in KNOWN.values():
        assert set(library.vendors) <= set(KNOWN)
        assert library.tracker.problem() is None if library.tracker else library.advice


def test_own_code_points_at_the_own_tracker_and_not_at_libc():
    stack = crash(
        *ABORT,
        "libc.so`free",
        "libc.so`fclose",
        "libapp.so`save",
        *THREAD,
        platform=Platform.ANDROID,
    )
    (owner,) = chain(stack, own_tracker=OURS)
    assert (owner.kind, owner.tracker) == ("app", OURS)
    assert owner.reason == "The crash is in the app's own code: frame 3, save in libapp.so."


def test_a_librarys_private_functions_belong_to_its_entry():
    stack = [
        "x.so`kai_run",
        "x.so`init_config",
        "x.so`0x10",
        "x.so`xnn_create",
        "x.so`App::start()",
    ]
    assert names(*stack) == ["KleidiAI", "XNNPACK", "x.so (unidentified)"]


def test_a_nearest_export_shows_the_library_where_no_file_is_named():
    dump = only(
        "===== CRASH =====\nsi_signo=Segmentation fault(11), si_code=1, si_addr=0x8\n"
        "  pc 0x0000000104657000 fp 0x000000016c6be720 Dart_Initialize+0x240000\n"
    )
    owner = chain(dump)[0]
    assert owner.name == "Dart VM"
    assert owner.reason.endswith("frame 0, unnamed code after Dart_Initialize.")


def test_a_python_package_is_no_part_of_the_os():
    path = "/usr/lib/python3/dist-packages/tflite_runtime/_interpreter.so"
    stack = only(f"(gdb) bt\n#0  0x00007ffff5ac1264 in tflite::Subgraph::Invoke() () from {path}\n")
    assert chain(stack)[0].name == "LiteRT"


def test_a_hang_is_called_one():
    (owner,) = chain(crash("App`sqlite3_step", kind=CrashKind.HANG))
    assert owner.reason.startswith("The hang is in its code")


def test_a_callback_is_the_apps():
    assert names("App`on_progress", "App`llama_decode") == ["Your app", "llama.cpp"]


def test_the_os_owns_only_the_top_of_a_stack():
    assert names("libhwui.so`blit", "libhwui.so`draw", "libapp.so`paint") == ["Android", "Your app"]
    assert names("libapp.so`paint", "libhwui.so`draw") == ["Your app"]


def test_an_exception_from_the_os_goes_to_its_caller_first():
    stack = ["libobjc.A.dylib`objc_exception_throw", "UIKitCore`-[UITableView reload]", "App`show"]
    assert names(*stack, platform=Platform.APPLE) == ["Your app", "Apple"]


def test_the_emulator_is_blamed_only_for_illegal_instructions_on_one():
    assert names("a`kai_run", signal="SIGILL", emulator=True) == ["Android Emulator", "KleidiAI"]
    assert names("a`kai_run", signal="SIGILL") == ["KleidiAI"]
    assert names("a`kai_run", signal="SIGSEGV", emulator=True) == ["KleidiAI"]


def test_a_projects_libraries_beat_the_built_in_ones():
    fork = OwnerRule(
        "Our fork", symbols=Globs(["xnn_*"]), modules=Globs(["libncnn.so"]), tracker=OURS
    )
    assert names("a`xnn_run", libraries=[fork]) == ["Our fork"]
    assert names("libncnn.so`0x10", libraries=[fork]) == ["Our fork"]


def test_a_library_that_is_known_by_its_file_comes_before_the_code_that_it_carries():
    fast = OwnerRule("HyperFast", modules=Globs(["libhyperfast*.so"]), tracker=OURS)
    stack = ["libhyperfast.so`kai_run", "libhyperfast.so`xnn_run", "libapp.so`start"]
    owners = chain(crash(*stack), [fast])
    assert [owner.name for owner in owners] == ["HyperFast", "KleidiAI", "XNNPACK", "Your app"]
    assert ["is in its code" in owner.reason for owner in owners] == [True, True, False, False]
    assert names("libother.so`xnn_run", libraries=[fast]) == ["XNNPACK"]

    fork = OwnerRule("Our fork", symbols=Globs(["xnn_*"]))
    assert names(stack[1], libraries=[fast, fork]) == ["Our fork", "HyperFast"]
    same_name = OwnerRule("XNNPACK", modules=fast.modules, tracker=OURS)
    assert [owner.tracker for owner in chain(crash(stack[1]), [same_name])] == [OURS]


def test_a_stack_that_shows_nothing_still_has_an_owner():
    assert names() == names(*ABORT) == ["Unidentified code"]
    assert chain(crash(), own_tracker=OURS)[0].tracker == OURS


def test_an_excerpt_does_not_claim_to_show_where_the_crash_is():
    (owner,) = chain(crash("libunity.so`nativeRender", starts_at_top=False))
    assert "under a call from" in owner.reason
