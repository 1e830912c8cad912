"""What makes code the app's, the system's or a package's, and what a message shows."""

import pytest

from crashboard.upstream.owner_rules import OwnerRule
from crashboard.upstream.owners import chain
from crashboard.upstream.owners.packages import owner_of_source
from ingest.crash import Frame, Kind, Language, Platform
from ingest.grouping.text.globs import Globs
from tests.ingest.grouping.stacks import ABORT, crash, frame

APP = "Your app"
APPLE = {"platform": Platform.APPLE}
SHOP = {"platform": Platform.ANDROID, "process": "com.acme.shop:sync"}
INSTALLED = "/data/app/~~Zm9v==/com.acme.shop-YmFy==/lib/arm64"
CRATES = "/home/a/.cargo/registry/src/index.crates.io-6f17d22bba15001f"


def names(*stack, own_code=(), **fields):
    return [owner.name for owner in chain(crash(*stack, **fields), own_code=own_code)]


def java(function):
    return frame(function, language=Language.JAVA)


def script(file, language=Language.JAVASCRIPT):
    return frame("render", file=file, language=language)


@pytest.mark.parametrize(
    ("stack", "fields"),
    [
        (["Shop`0x10"], APPLE | {"process": "Shop"}),
        ([frame("Shop`0x10", path="/var/Shop.app/Shop")], APPLE),
        (["Shop.debug.dylib`draw"], APPLE),
        (["Shop`draw", "Shop`main"], APPLE),
        (["Shop`0x10", "GraphicsServices`0x20", "UIKitCore`0x30", "Shop`0x40"], APPLE),
        (["libink.so`draw", "libink.so`Java_com_acme_core_Pen_draw"], SHOP),
        ([frame("libink.so`Java_com_acme_Pen_draw", path=f"{INSTALLED}/libink.so")], {}),
        (["libshop.so`0x10"], SHOP),
        (["libshop.so`shop::Cart::total::h5c1f0e8a9b3d7642"], SHOP),
        (["Shop.debug.dylib`$s4Shop4CartC5totalSiyF"], APPLE),
        ([java("com.acme.cart.Cart.total")], SHOP),
        ([java("org.zed.Cart.total"), java("org.zed.MainActivity.onCreate")], {}),
        ([frame("libink.so`draw", file="/ci/app/src/main/cpp/pen.cpp")], {}),
        ([frame("Cart.total()", file="/Users/a/Shop/Cart.swift")], APPLE),
        ([script("index.android.bundle")], {}),
        ([script("package:shop/cart.dart", Language.DART)], SHOP),
    ],
)
def test_evidence_of_the_app(stack, fields):
    assert names(*stack, **fields) == [APP]


@pytest.mark.parametrize(
    ("spec", "fields", "unit"),
    [
        ("libink.so`draw", SHOP, "libink.so"),
        ("libink.so`Java_org_zed_Pen_draw", SHOP, "libink.so"),
        (frame("libink.so`draw", file="/home/a/ink/pen.cpp"), SHOP, "libink.so"),
        (frame("Ink`draw", path="/var/Shop.app/Frameworks/Ink.framework/Ink"), APPLE, "Ink"),
        (frame("ink::draw()", file="/Users/runner/work/ink/pen.cpp"), APPLE, "ink"),
        ("base.apk`ink::Pen::draw()", SHOP, "ink"),
        (java("org.zed.ink.Pen.draw"), SHOP, "org.zed.ink"),
        (java("io.github.zed.Pen.draw"), {"process": "io.github.acme.shop"}, "io.github.zed"),
        (script("package:inkpen/pen.dart", Language.DART), SHOP, "inkpen"),
        ("Ink`-[UIView(Ink) pin]", APPLE, "Ink"),
        ("Shop`Ink.Pen.draw(Swift.Int) -> ()", APPLE | {"process": "Shop"}, "Ink"),
        ("Shop`$s3Ink3PenC4drawyyF", APPLE | {"process": "Shop"}, "Ink"),
        ("libshop.so`ink_core::Pen::draw::h5c1f0e8a9b3d7642", SHOP, "ink_core"),
        ("base.apk`ink_core::draw()", SHOP, "ink_core"),
        (java("org.zed.ink.a.b.c"), SHOP, "org.zed.ink"),
        (frame("thread_main", file="/build/ink-1.2/src/pool.c"), {}, "ink"),
    ],
)
def test_other_code_is_unidentified_until_it_is_recorded(spec, fields, unit):
    assert names(spec, **fields) == [f"{unit} (unidentified)"]
    assert names(spec, own_code={unit}, **fields) == [APP]


def test_a_listed_library_in_recorded_code_keeps_its_frames():
    assert names("a.so`xnn_run", "a.so`Pen::draw()", own_code={"a.so"}) == ["XNNPACK", APP]


def test_a_copy_of_the_standard_library_shows_whose_file_it_is():
    assert names(*ABORT, "libink.so`std::mutex::lock()") == ["libink.so (unidentified)"]
    assert names(*ABORT, "libc++_shared.so`std::mutex::lock()") == ["Unidentified code"]


def test_a_nearest_export_shows_the_library_only_inside_an_apk():
    def doubtful(module):
        return frame(f"{module}`tflite::Subgraph::Invoke()", name_is_doubtful=True)

    assert names(doubtful("split_config.arm64_v8a.apk")) == ["LiteRT"]
    assert names(doubtful("libink.so")) == ["libink.so (unidentified)"]


@pytest.mark.parametrize(
    ("spec", "platform", "owner"),
    [
        ("-[UIView layoutSubviews]", Platform.APPLE, "Apple"),
        ("CA::Layer::display_()", None, "Apple"),
        ("BackgroundTasks`0x10", Platform.APPLE, "Apple"),
        ("android::Surface::dequeueBuffer()", None, "Android"),
        ("CA::Layer::display_()", Platform.ANDROID, "CA (unidentified)"),
        ("-[Camera start]", Platform.APPLE, "Camera (unidentified)"),
    ],
)
def test_the_system_is_known_by_symbol(spec, platform, owner):
    assert names(spec, platform=platform) == [owner]


@pytest.mark.parametrize(
    ("file", "name", "url"),
    [
        ("/a/node_modules/@acme/pen/ios/Pen.mm", "@acme/pen", None),
        ("/a/node_modules/.pnpm/pen@1.2.0/node_modules/pen/a.js", "pen", None),
        ("node_modules/pen/node_modules/nib/a.js", "nib", None),
        ("C:\\a\\node_modules\\pen\\a.cpp", "pen", None),
        ("/a/Pods/Pen/Sources/Pen.swift", "Pen", None),
        ("/a/Pods/Headers/Public/Pen/Pen.h", "Pen", None),
        ("/a/SourcePackages/checkouts/pen.swift/Pen.swift", "pen.swift", None),
        ("/a/Carthage/Checkouts/Pen/Pen.m", "Pen", None),
        ("/a/ios/.symlinks/plugins/pen/ios/Pen.swift", "pen", None),
        ("/a/.pub-cache/hosted/pub.dev/pen-4.0.1/a.dart", "pen", "https://pub.dev/packages/pen"),
        ("/a/.pub-cache/hosted/pub.example.com/pen-4.0.1/a.dart", "pen", None),
        ("/a/.pub-cache/git/pen-0a1b2c3d/a.dart", "pen", None),
        (f"{CRATES}/pen-2d-0.3.1-rc.1/src/lib.rs", "pen-2d", "https://crates.io/crates/pen-2d"),
        ("/a/.cargo/registry/src/example.com-1ecc6299db9ec823/pen-0.3.1/a.rs", "pen", None),
        ("/a/.cargo/git/checkouts/pen-53e70f8674b08dd4/8b6599b/a.rs", "pen", None),
        ("/go/pkg/mod/github.com/!acme/pen/v2@v2.1.0/a.go", "pen", "https://github.com/Acme/pen"),
        ("/go/pkg/mod/example.com/pen@v1.0.0/a.go", "example.com/pen", None),
        ("/a/build/_deps/pen-src/a.c", "pen", None),
        ("./Library/PackageCache/com.acme.pen@1.2.0/Pen.cs", "com.acme.pen", None),
        ("/vcpkg/buildtrees/pen/src/v1/a.c", "pen", None),
        ("/a/.conan/data/pen/1.3/a.c", "pen", None),
        ("../../third_party/pen/a.cc", "pen", None),
    ],
)
def test_a_package_is_named_by_its_folder(file, name, url):
    (owner,) = chain(crash(frame("App`draw", file=file)))
    assert (owner.name, owner.tracker and owner.tracker.url) == (name, url)


@pytest.mark.parametrize(
    "file", ["/a/my_node_modules/pen/a.js", "/a/node_modules/<b>/a.js", "/a/Pods/Pen.m", "a.c"]
)
def test_other_paths_name_no_package(file):
    assert owner_of_source(file) is None


def test_a_listed_owner_wins_over_its_packages_name():
    assert names(frame("App`draw", file="/a/build/_deps/xnnpack-src/a.c")) == ["XNNPACK"]
    assert names(frame("libncnn.so`draw", file="/a/third_party/pen/a.c")) == ["ncnn"]


def test_a_package_answers_for_its_script_but_a_framework_does_not():
    stack = [script(f"/a/node_modules/{name}/a.js") for name in ("react", "pen")]
    assert names(*stack, script("/a/Cart.js"), kind=Kind.EXCEPTION) == ["pen", APP]


@pytest.mark.parametrize(
    ("message", "owner"),
    [
        ("terminating due to uncaught exception of type cv::Exception: bad size", "OpenCV"),
        (f"panicked at {CRATES}/pen-0.3.1/src/lib.rs:4:5: no ink", "pen"),
        ("panicked at src/main.rs:4:5: no ink", APP),
        ("FluidAudio/Speaker.swift:8: Fatal error: no voice", "FluidAudio"),
        ("JNI DETECTED ERROR IN APPLICATION: from void com.acme.Pen.draw(int)", APP),
        ("JNI DETECTED ERROR IN APPLICATION: from int[] org.zed.Pen.draw()", "org.zed (unidentified)"),
        ("terminating due to uncaught exception of type ink::Dry", "ink (unidentified)"),
        ("terminating due to uncaught exception of type std::bad_cast", "Unidentified code"),
        ("terminate called after throwing an instance of 'c10::Error'", "PyTorch"),
        ("terminate called after throwing an instance of 'std::bad_cast'", "Unidentified code"),
        ("uncaught exception of type caulk::bad_expected_access", "Unidentified code"),
        ("A crash was not handled by all associated  webviews", "Android System WebView"),
        ("no ink at all", "Unidentified code"),
        ("Check failed: art::Thread::Current() != nullptr", "Unidentified code"),
    ],
)  # fmt: skip
def test_a_message_shows_the_owner_where_the_stack_does_not(message, owner):
    assert names(*ABORT, message=message, **SHOP) == [owner]
    assert names(*ABORT, "a.so`xnn_run", message=message, **SHOP) == ["XNNPACK"]


def test_a_message_is_compared_with_the_projects_libraries():
    ink = OwnerRule("Ink", symbols=Globs(["ink::*"]))
    (owner,) = chain(crash(message="uncaught exception of type ink::Dry"), [ink])
    assert (owner.name, owner.reason) == ("Ink", "The crash's message names its code: ink::Dry.")


@pytest.mark.parametrize("file", ["whisper_tiny.pte", "llama_3.gguf", "ggml_base.bin"])
def test_a_data_file_that_a_message_names_is_nobodys_code(file):
    assert chain(crash(message=f"cannot map {file}"), []) == chain(crash(message="cannot map"), [])


def test_a_scripts_error_is_the_apps_and_not_its_engines():
    stack = [*ABORT, "React`RCTFatal", "React`-[RCTExceptionsManager reportFatal:]"]
    assert names(*stack, **APPLE) == [APP, "React Native"]


def test_the_app_comes_before_a_system_that_refused_an_unseen_caller():
    stack = ["libobjc.A.dylib`objc_exception_throw", "UIKitCore`-[UITableView reload]"]
    assert names(*stack, **APPLE) == [APP, "Apple"]
    assert names("libc++abi.dylib`__cxa_throw", "Espresso`compile", **APPLE) == ["Apple"]


def test_a_fault_on_entering_the_system_is_the_callers():
    fault = APPLE | {"signal": "SIGSEGV", "fault_address": 8}
    assert names("CoreText`CTLineDraw", "App`draw", **fault) == [APP, "Apple"]
    assert names("CoreText`TRun::Draw", "CoreText`CTLineDraw", "App`draw", **fault)[0] == "Apple"


def test_a_stack_without_its_signal_may_be_a_fault():
    assert names("CoreText`CTLineDraw", "App`draw", **APPLE) == [APP, "Apple"]
    assert names("CoreText`CTLineDraw", "App`draw", signal="SIGILL", **APPLE)[0] == "Apple"


def test_a_failure_in_a_jni_call_is_the_callers():
    attach = ["libc.so`strlen", "libart.so`art::Thread::Attach()", "libart.so`0x10"]
    assert names(*attach, "libink.so`0x20", **SHOP) == ["libink.so (unidentified)", "Android"]
    in_java = ["libart.so`art::gc::Heap::Grow()", "libart.so`art_quick_invoke_stub"]
    assert names(*in_java, "libink.so`0x20", **SHOP)[0] == "Android"


def test_an_exception_belongs_to_its_thrower_and_not_to_the_copy_of_the_runtime():
    runtime = ["libil2cpp.so`0x10", "libil2cpp.so`std::terminate()", "libil2cpp.so`__cxa_throw"]
    assert names(*ABORT, *runtime, "libink.so`draw") == ["libink.so (unidentified)"]


def test_a_swift_module_shows_whose_code_is_in_the_executable():
    def owners(*functions, file="My Shop"):
        return names(*(f"{file}`{name}" for name in functions), process=file, **APPLE)

    assert owners("My_Shop.Cart.total() -> Swift.Int") == [APP]
    assert owners("DatadogLogs.Logger.log() -> ()") == ["Datadog for iOS"]
    assert owners("Shop.Cart.total() -> Swift.Int", "Shop.AppDelegate.start() -> ()") == [APP]


def test_a_listed_library_is_not_the_systems_for_being_installed_on_linux():
    ncnn = frame("libncnn.so.1`run", path="/usr/lib/libncnn.so.1")
    assert names(ncnn, platform=Platform.LINUX) == ["ncnn"]
    xml = frame("libxml2.so`xmlParseChunk", path="/system/lib64/libxml2.so")
    assert names(xml, **SHOP) == ["Android"]


def test_obfuscated_java_is_known_by_the_source_that_it_names():
    source = "chromium-TrichromeWebViewGoogle6432.aab-stable-1"
    assert names(frame("u5.b", file=source, language=Language.JAVA)) == ["Android System WebView"]


def test_a_module_answers_for_the_events_that_it_sends():
    stack = ["App`-[RCTEventEmitter sendEventWithName:body:]", "Ink`-[Pen notify]"]
    assert names(*stack, **APPLE) == ["Ink (unidentified)"]


def test_a_crate_that_the_message_identifies_is_listed_once():
    assert names("pen::draw()", message=f"panicked at {CRATES}/pen-0.3.1/src/lib.rs:4:5") == ["pen"]


def test_a_common_word_names_no_project():
    assert names(frame("thread_main", file="/usr/src/pool.c")) == ["Unidentified code"]


def test_a_package_may_be_the_apps_own():
    pen = frame("App`draw", file="/a/node_modules/@acme/pen/ios/Pen.mm")
    assert names(pen, own_code={"@acme/pen"}) == [APP]


def test_an_address_in_no_library_names_nobody():
    assert names(Frame(address=8)) == ["Unidentified code"]


def test_a_private_function_goes_to_its_caller_unless_the_file_is_the_apps():
    stack = ["dot_q4", "mul_rows", "xnn_run"]
    assert names(*(f"libink.so`{name}" for name in stack)) == ["XNNPACK"]
    assert names(*(f"App`{name}" for name in stack)) == [APP, "XNNPACK"]


def test_sources_in_one_folder_have_one_owner():
    top = frame("Pen::draw()", file="/src/a/pen.cpp")
    assert names(top, frame("main", file="/src/a/main.cpp")) == [APP]
    assert names(top, frame("ncnn::Net::run()", file="/src/a/net.cpp")) == ["ncnn"]
    assert names(top, frame("main", file="/src/b/main.cpp")) == ["Pen (unidentified)", APP]


def test_dart_that_was_compiled_on_the_device_is_the_apps():
    assert names("libc.so`free", Frame(path="[anon:dart-code]", address=8)) == [APP]


def test_an_overflow_is_blamed_on_the_code_that_recursed():
    stack = ["App`xnn_run", *["App`Tree::walk()"] * 20]
    fault = {"signal": "SIGSEGV", "fault_address": 0x7F00_0000}
    assert names(*stack, causes=["stack overflow"], **fault) == [APP, "XNNPACK"]
    assert names(*stack, signal="SIGABRT") == ["XNNPACK", APP]


def test_a_released_object_is_not_the_systems_fault():
    stack = ["libobjc.A.dylib`objc_msgSend", "UIKitCore`-[UIScrollView notify]", "App`scroll"]
    assert names(*stack, exception="EXC_BAD_ACCESS", **APPLE) == [APP, "Apple"]


@pytest.mark.parametrize("name", ["sdk", "runtime", "android", "media"])
def test_a_common_word_is_no_listed_owners_package(name):
    assert owner_of_source(f"/a/node_modules/{name}/a.js").name == name


def test_a_file_that_an_engine_shares_with_the_game():
    assert names("libil2cpp.so`0x10", "libil2cpp.so`il2cpp::vm::Runtime::Invoke") == [APP, "Unity"]
    assert names("UnityFramework`Player_Update_m0A1B2C3D4E5F") == [APP, "Unity"]
    assert names("UnityFramework`PlayerLoop()") == ["Unity"]
