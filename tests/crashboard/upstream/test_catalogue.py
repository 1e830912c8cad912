"""The entries of owners.toml: what their patterns take, and where their links lead."""

from urllib.parse import parse_qs, urlsplit

import pytest

from crashboard.upstream.owner_rules import ENTRIES, KNOWN
from crashboard.upstream.trackers import Body, Kind
from ingest.grouping import short_name


def owner_of_function(name):
    return next((rule.name for rule in KNOWN.values() if name in rule.symbols), None)


def owner_of_file(name):
    return next((rule.name for rule in KNOWN.values() if name in rule.modules), None)


@pytest.mark.parametrize(
    ("function", "owner"),
    [
        ("litert::lm::SessionBasic::RunPrefill(int)", "LiteRT-LM"),
        ("litert::CompiledModel::Run()", "LiteRT"),
        ("org.tensorflow.lite.NativeInterpreterWrapper.run", "LiteRT"),
        ("torch::executor::native::add_out()", "ExecuTorch"),
        ("torch::jit::mobile::Method::run(std::vector<c10::IValue>&) const", "PyTorch"),
        ("OgaGenerator_GenerateNextToken", "ONNX Runtime GenAI"),
        ("onnxruntime::InferenceSession::Run()", "ONNX Runtime"),
        ("mlx::core::fast::CustomKernel::eval_gpu()", "MLX"),
        ("MLXArray.item<A>(_:)", "MLX"),
        ("MNNPackC4", "MNN"),
        ("llama_context::decode(llama_batch const&)", "llama.cpp"),
        ("lm_ggml_compute_forward", "llama.rn"),
        ("wsp_ggml_graph_compute", "whisper.rn"),
        ("sherpa_onnx::OfflineRecognizer::DecodeStreams() const", "sherpa-onnx"),
        (
            "tokenizers::models::bpe::model::BPE::merge_word::h5c1f0e8a9b3d7642",
            "Hugging Face Tokenizers",
        ),
        ("com.google.android.libraries.barhopper.BarhopperV3.recognize", "ML Kit"),
        ("-[RNSScreenStackView updateContainer]", "React Native Screens"),
        ("facebook::react::RNSScreenShadowNode::layout()", "React Native Screens"),
        ("-[RNSVGRenderable renderTo:rect:]", "React Native SVG"),
        ("RNSkia::RNSkView::requestRedraw()", "React Native Skia"),
        ("margelo::nitro::mmkv::HybridMMKV::getString()", "react-native-mmkv"),
        ("margelo::nitro::camera::HybridFrameSpec::loadHybridMethods()", "VisionCamera"),
        ("margelo::nitro::JSICache::~JSICache()", "Nitro Modules"),
        ("expo::JavaScriptObject::~JavaScriptObject()", "Expo"),
        ("hoost_make_fcontext", "Hermes"),
        ("facebook::react::Scheduler::uiManagerDidFinishTransaction()", "React Native"),
        ("YGNodeCalculateLayout", "React Native"),
        ("__26-[RCTCxxBridge invalidate]_block_invoke", "React Native"),
        ("-[FlutterViewController viewDidLayoutSubviews]", "Flutter"),
        ("dart::Scavenger::Scavenge(dart::Thread*)", "Dart VM"),
        ("kotlin::gc::ConcurrentMarkAndSweep::PerformFullGC(long long)", "Kotlin/Native"),
        ("xamarin_release_managed_ref", ".NET for iOS"),
        ("mono_jit_runtime_invoke", ".NET runtime (Mono)"),
        ("QQuickItem::setVisible(bool)", "Qt"),
        ("v8::internal::Heap::CollectGarbage()", "V8"),
        ("il2cpp::vm::Class::Init(Il2CppClass*)", "Unity"),
        ("GDScriptFunction::call(GDScriptInstance*, Variant const**, int)", "Godot"),
        ("FEngineLoop::Tick()", "Unreal Engine"),
        ("cocos2d::Director::drawScene()", "Cocos"),
        ("SDL_RenderPresent_REAL", "SDL"),
        ("MVKQueue::submit(MVKQueueSubmission*)", "MoltenVK"),
        ("-[SentryBreadcrumb setData:]", "Sentry for Apple platforms"),
        ("sentry__scope_flush_unlock", "Sentry Native"),
        ("+[FIRApp configure]", "Firebase for Apple platforms"),
        (
            "firebase::firestore::local::LevelDbTransaction::Commit()",
            "Firebase for Apple platforms",
        ),
        ("+[FPRClient start]", "Firebase for Apple platforms"),
        ("odml::infra::LlmExecutor::Prefill()", "MediaPipe"),
        ("firebase::App::Create()", "Firebase for C++ and Unity"),
        ("-[FBSDKAppEvents flush]", "Facebook SDK for iOS"),
        ("GAD_GADNetwork_arm64_8_2_0", "Google Mobile Ads"),
        ("avcodec_send_packet", "FFmpeg"),
        ("-[RTCPeerConnection close]", "WebRTC"),
        ("oboe::AudioStreamAAudio::close()", "Oboe"),
        ("FMOD::System::update()", "FMOD"),
        ("-[SDImageCache storeImage:forKey:completion:]", "SDWebImage"),
        ("LottieAnimationView.play(completion:)", "Lottie for iOS"),
        ("rive::Artboard::advance(float)", "Rive"),
        ("CPDF_Page::ParseContent()", "PDFium"),
        ("-[RLMRealm commitWriteTransaction]", "Realm Swift"),
        ("realm::js::RealmClass<T>::constructor()", "Realm JS"),
        ("realm::Table::get_object(realm::ObjKey) const", "Realm"),
        ("-[FMDatabase executeQuery:]", "FMDB"),
        ("-[MMKV setString:forKey:]", "MMKV"),
        ("leveldb::DBImpl::BackgroundCompaction()", "LevelDB"),
        ("grpc_core::ExecCtx::Flush()", "gRPC"),
        ("ff_rgb24_to_yuv_neon", "FFmpeg"),
        ("-[RCTVideo setPaused:]", "react-native-video"),
        ("+[RNSentryEventEmitter emit:]", "Sentry for React Native"),
        ("dmGraphics::Flip(dmGraphics::Context*)", "Defold"),
        ("-[BNCServerInterface post:]", "Branch for iOS"),
        ("uv__io_poll", "libuv"),
        ("Curl_resolv_timeout", "curl"),
        ("bssl::ssl_run_handshake(bssl::SSL_HANDSHAKE*, bool*)", "BoringSSL"),
        ("gmscore::renderer::GLEntity::Draw()", "Google Maps for iOS"),
    ],
)
def test_who_owns_a_function(function, owner):
    assert owner_of_function(short_name(function)) == owner


@pytest.mark.parametrize(
    ("file", "owner"),
    [
        ("libonnxruntime-genai-jni.so", "ONNX Runtime GenAI"),
        ("libonnxruntime4j_jni.so", "ONNX Runtime"),
        ("libQnnHtp.so", "Qualcomm AI Engine Direct (QNN)"),
        ("libMNN_CL.so", "MNN"),
        ("librnllama_v8_2_dotprod.so", "llama.rn"),
        ("libbarhopper_v3.so", "ML Kit"),
        ("libreact_codegen_rnscreens.so", "React Native Screens"),
        ("libexpo-modules-core.so", "Expo"),
        ("libjsc.so", "JavaScriptCore for Android"),
        ("libreactnativemmkv.so", "react-native-mmkv"),
        ("libreactnative.so", "React Native"),
        ("libmonosgen-2.0.so", ".NET runtime (Mono)"),
        ("libmonodroid.so", ".NET for Android"),
        ("libmonobdwgc-2.0.so", "Unity"),
        ("libmonochrome_64.so", "Android System WebView"),
        ("libQt6Core_arm64-v8a.so", "Qt"),
        ("libgodot_android.so", "Godot"),
        ("godot.x11.opt.64", "Godot"),
        ("libUE4.so", "Unreal Engine"),
        ("libsentry.so", "Sentry Native"),
        ("FBSDKCoreKit", "Facebook SDK for iOS"),
        ("libavcodec.so", "FFmpeg"),
        ("libijkffmpeg.so", "ijkplayer"),
        ("MobileVLCKit", "VLC"),
        ("libpdfium.cr.so", "PDFium"),
        ("librealm-jni.so", "Realm Java"),
        ("librealm.so", "Realm JS"),
        ("libsqlcipher.so", "SQLCipher"),
        ("libcronet.119.0.6045.31.so", "Cronet"),
        ("libmapbox-maps.so", "Mapbox Maps for Android"),
        ("libmaplibre.so", "MapLibre Native"),
    ],
)
def test_who_owns_a_file(file, owner):
    assert owner_of_file(file) == owner


@pytest.mark.parametrize(
    "function",
    [
        # An app's own code, named much like a library's
        "SDL_main",
        "SentryManager.start()",
        "FirebaseService.signIn()",
        "FIRFilter::process(float*)",
        "QRScanner::decode()",
        "mono_to_stereo",
        "av_sync_clock",
        "Node::update()",
        "Variant::toString()",
        "-[SDKManager start]",
        "-[RNShare open:]",
        "-[RCTCalendarModule createEvent:]",
        "-[RCTImageResizer resize:]",
        "il2cpp_helpers::call()",
        "uv_to_texel",
        "-[FMRadio tune]",
        "-[MMKVStore save]",
        "WebPageLoader::load()",
        "SherpaOnnxRecognizer.decode()",
        "godot::Player::_process(double)",
        "margelo::nitro::acme::HybridScanner::scan()",
        "expo.modules.acme.AcmeModule.scan",
        "kfun:com.example.Store#load(){}",
        # Names that the OS, or several projects, use
        "JSC::Heap::collect()",
        "SSL_read",
        "mbgl::Map::render()",
        "tokenizers::Tokenizer::encode()",
        "-[UIView layoutSubviews]",
        "-[SKScene update:]",
    ],
)
def test_a_function_that_no_project_may_claim(function):
    assert owner_of_function(short_name(function)) is None


@pytest.mark.parametrize(
    "file",
    [
        "App",
        "Runner",
        "libapp.so",
        "libmain.so",
        "libCore.so",
        "libnative-lib.so",
        "libappmodules.so",
        "libc++_shared.so",
        "libssl.so",
        "libcrypto.so",
        "libjpeg.so",
        "base.apk",
        "JavaScriptCore",
        "ReactiveSwift",
        "libreact_codegen_acme.so",
    ],
)
def test_a_file_that_no_project_may_claim(file):
    assert owner_of_file(file) is None


def test_no_entry_is_shadowed_by_an_earlier_one():
    for entry in ENTRIES:
        functions = [*entry.get("symbols", ())]
        functions += [f"{prefix}X" for prefix in entry.get("class_prefixes", ())]
        for pattern in functions:
            assert owner_of_function(pattern.replace("*", "x")) == entry["name"], pattern
        for pattern in entry.get("modules", ()):
            assert owner_of_file(pattern.replace("*", "x")) == entry["name"], pattern


def test_entries_have_distinct_names_and_only_documented_keys():
    assert len(ENTRIES) == len(KNOWN)
    documented = """name symbols class_prefixes modules shared_modules app_functions paths packages
        sources messages vendors kind platform advice tracker"""
    for entry in ENTRIES:
        assert set(entry) <= set(documented.split()), entry["name"]


def test_no_two_entries_share_a_tracker():
    """A filing's address names the library that it is about."""
    urls = [rule.tracker.url for rule in KNOWN.values() if rule.tracker]
    assert len(urls) == len(set(urls))


def test_every_link_builds_and_carries_the_report_if_it_claims_to():
    for rule in KNOWN.values():
        tracker = rule.tracker
        if not tracker or not tracker.url:
            continue
        body = "" if tracker.body is Body.NONE else "a & b"
        link = urlsplit(tracker.new_url("A title", body, {}))
        assert (link.scheme, link.netloc) == ("https", urlsplit(tracker.url).netloc), rule.name
        assert ([body] in parse_qs(link.query).values()) == bool(body), rule.name


def test_only_a_github_form_has_fields():
    for rule in KNOWN.values():
        tracker = rule.tracker
        if tracker and (tracker.field or tracker.extra_fields):
            assert tracker.kind is Kind.GITHUB, rule.name
            assert tracker.template.endswith((".yml", ".yaml")), rule.name


def test_an_unchecked_repository_gets_its_chooser_and_still_its_search():
    tracker = KNOWN["Godot"].tracker
    issues = "https://github.com/godotengine/godot/issues"
    assert tracker.body is Body.NONE
    assert tracker.new_url("A title", "", {}) == f"{issues}/new/choose"
    assert tracker.search_url("crash").startswith(f"{issues}?q=")
    assert tracker.holds(f"{issues}/1")


def test_realm_java_is_searched_but_gets_no_new_issue():
    tracker = KNOWN["Realm Java"].tracker
    assert "github.com" not in tracker.new_url("A title", "", {})
    assert tracker.search_url("crash").startswith("https://github.com/realm/realm-java/issues?")
