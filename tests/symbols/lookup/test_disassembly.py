import pytest

from symbols.lookup import disassembly
from symbols.lookup.address import Role
from symbols.lookup.call_sites import is_at_call
from tests.support import crashy
from tests.support.builds import image_of
from tests.symbols import oracle

FEATURES = {
    "rdsvl x0, #1": "SME",
    "smstart": "SME",
    "fmopa za0.s, p0/m, p1/m, z0.s, z1.s": "SME",
    "luti2 z0.b, zt0, z1[0]": "SME2",
    "cntb x0": "SVE",
    "ld1w { z0.s }, p0/z, [x1]": "SVE",
    "smmla v0.4s, v1.16b, v2.16b": "I8MM",
    "bfdot v0.4s, v1.8h, v2.8h": "BF16",
    "sdot v0.4s, v1.16b, v2.16b": "DotProd",
    "fmla v0.8h, v1.8h, v2.8h": "FP16",
    "ldaddal w0, w1, [x2]": "LSE",
    "ldapr x0, [x1]": "RCPC",
    "crc32cx w0, w1, x2": "CRC32",
    "aese v0.16b, v1.16b": "AES",
    "retab": "PAuth",
    "paciasp": None,  # a no-op on a CPU without it
    "fcvt s0, h1": None,
    "fcvtn v0.4h, v1.4s": None,
    "fmla v0.4s, v1.4s, v2.4s": None,
    "bfi w0, w1, #3, #4": None,
    "ldar x0, [x1]": None,
    "udf #0": None,
}
X86_FEATURES = {
    "vaddps %zmm0, %zmm1, %zmm2": "AVX-512",
    "vfmadd231ps %ymm0, %ymm1, %ymm2": "FMA",
    "vpaddd %ymm0, %ymm1, %ymm2": "AVX2",
    "vaddps %ymm0, %ymm1, %ymm2": "AVX",
    "addps %xmm0, %xmm1": None,
}


def assembled(folder, lines, *flags):
    source = "\n".join([".globl f", ".type f, %function", "f:", *lines, ".size f, . - f", ""])
    (folder / "a.s").write_text(source)
    oracle.run("clang", *flags, "-c", "a.s", cwd=folder)
    oracle.run("ld.lld", "-shared", "--build-id", "-Ttext=0x8000", "a.o", "-o", "a.so", cwd=folder)
    return image_of(folder / "a.so")


def whole_listing(image):
    listing = disassembly.around(image, 0x8000)
    while more := [i for i in disassembly.around(image, listing[-1].address) if i > listing[-1]]:
        listing += more
    return listing


@pytest.mark.parametrize(
    ("features", "flags"),
    [
        (FEATURES, ["--target=aarch64-linux-android", "-march=armv9.2-a+sme2+crypto"]),
        (X86_FEATURES, ["--target=x86_64-linux-android"]),
    ],
)
def test_decoded_instructions_name_their_features(tmp_path, features, flags):
    listing = whole_listing(assembled(tmp_path, features, *flags))
    assert dict(zip(features, (line.feature for line in listing), strict=True)) == features


@pytest.mark.parametrize(
    ("text", "feature"),
    [
        *FEATURES.items(),
        *X86_FEATURES.items(),
        ("sdot.4s  v0, v1, v2", "DotProd"),
        (".long  0x04bf5820                ; unknown opcode", "SME"),
        (".long  0xffffffff", None),
        ("bl     0x1044100fc               ; Model::load(z0.s)", None),
    ],
)
def test_a_debuggers_listing_names_the_same_features(text, feature):
    assert disassembly.feature_of(text, None) == feature


@pytest.mark.parametrize(
    ("folder", "text"),
    [
        ("android-arm64", "bl 0x44f4"),
        ("android-arm", "bl 0x42ec"),
        ("android-x86", "call 0x4400"),
        ("android-x86_64", "call 0x4530"),
    ],
)
def test_a_listing_is_in_step_and_stays_inside_its_function(folder, text):
    (start, pc), (following, _) = crashy.PLACES[folder][1:3]
    call = pc - 4 if "x86" in folder else pc & ~1
    listing = disassembly.around(image_of(crashy.BINARIES / folder), call)
    assert {line.address: line.text.replace("#", "") for line in listing}[call] == text
    assert start <= listing[0].address < call < listing[-1].address < following


def test_arm_code_is_not_decoded_as_thumb(tmp_path):
    image = assembled(
        tmp_path, ["add r0, r1, r2", "bx lr"], "--target=armv7a-linux-android", "-marm"
    )
    assert [line.text for line in whole_listing(image)] == ["add r0, r1, r2", "bx lr"]


def test_a_debug_file_has_no_listing():
    assert disassembly.around(image_of(crashy.DEBUG), crashy.SME_PC) == []


@pytest.mark.parametrize(
    ("flags", "calls", "others"),
    [
        (["--target=aarch64-linux-android", "-march=armv8.3-a"], ["bl .", "blr x8", "blraa x8, x9", "blrabz x8"], ["b .", "br x8", "braa x8, x9", "ret"]),
        (["--target=armv7a-linux-android", "-mthumb"], ["bl .", "blx r3"], ["b.w .", "bx lr", "nop"]),
        (["--target=armv7a-linux-android", "-marm"], ["bl .", "blx r3"], ["b .", "bx lr"]),
        (["--target=x86_64-linux-android"], ["call .", "call *%rax", "call *%r11", "call *8(%rax)", "call *(%rsp)", "call *800(%rax,%rbx)", "call *8(%rip)"], ["jmp *%rax", "ret", "incl (%rax)"]),
    ],
    ids=["arm64", "thumb", "arm", "x86_64"],
)  # fmt: skip
def test_only_the_address_after_a_call_is_a_return_address(tmp_path, flags, calls, others):
    image = assembled(tmp_path, [*calls, *others, "nop"], *flags)
    following = [line.address for line in whole_listing(image)[1:]]
    verdicts = [is_at_call(image, address, Role.RETURN) for address in following]
    assert verdicts == [True] * len(calls) + [False] * len(others)
