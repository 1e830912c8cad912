"""The optional CPU features that instructions need."""

import re
from collections.abc import Iterable

#: capstone's groups by how their names start, the most demanding first. An instruction that
#: either SVE or SME provides counts as SVE.
GROUPS = {
    "HasSME2": "SME2",
    "HasSME": "SME",
    "HasSVE2p1": "SVE2.1 or SME2",
    "HasSVE2": "SVE2",
    "HasSVE": "SVE",
    "HasMatMulInt8": "I8MM",
    "HasBF16": "BF16",
    "HasDotProd": "DotProd",
    "HasFP16FML": "FHM",
    "HasFullFP16": "FP16",
    "HasLSE128": "LSE128",
    "HasLSE": "LSE",
    "HasRCPC": "RCPC",
    "HasRDM": "RDM",
    "HasCRC": "CRC32",
    "HasAES": "AES",
    "HasSHA3": "SHA3",
    "HasSHA2": "SHA2",
    "HasSM4": "SM4",
    "HasPAuth": "PAuth",
    "HasMTE": "MTE",
    "HasMOPS": "MOPS",
    "HasCSSC": "CSSC",
    "HasJS": "JSCVT",
    "HasComplxNum": "FCMA",
    "HasFlagM": "FlagM",
    "HasFRInt3264": "FRINTTS",
    "HasDivideIn": "IDIV",
    "HasVFP4": "VFPv4",
    "avx512": "AVX-512",
    "avx2": "AVX2",
    "fma": "FMA",
    "fc16": "F16C",
    "avx": "AVX",
    "bmi2": "BMI2",
    "bmi": "BMI1",
    "adx": "ADX",
    "sha": "SHA",
    "aes": "AES",
    "pclmul": "PCLMUL",
}
_GROUP_PREFIXES = tuple(GROUPS)

#: The features that an instruction's text alone shows. The first match counts.
PATTERNS = {
    # luti2 z0.b, zt0, z1[0]
    "SME2": r".*\b(?:zt0|vgx[24])\b",
    # rdsvl x0, #1   |   fmopa za0.s, p0/m, p1/m, z0.s, z1.s
    "SME": r"(?:smstart|smstop|rdsvl|addsvl|addspl)\b|.*[ {]za(?:\d+[hv]?\.[bhsdq]|[.\[}])",
    # cntb x0   |   ld1w { z0.s }, p0/z, [x1]
    "SVE": r"(?:rdvl|addvl|addpl|(?:cnt|inc|dec)[bhwd]) x|.*\b(?:z\d+\.[bhsdq]|p\d+[./][bhsdmz])\b",
    # smmla v0.4s, v1.16b, v2.16b
    "I8MM": r"v?(?:[su]mmla|usmmla|usdot|sudot)\b",
    "BF16": r"bf(?:dot|mmla|mlal[bt]|cvt|cvtn2?)\b",
    "DotProd": r"v?[su]dot\b",
    "FHM": r"fml[as]l2?\b",
    # fmla v0.8h, v1.8h, v2.8h   |   fmla.8h v0, v1, v2   |   fadd h0, h1, h2
    "FP16": r"f(?!cvt[ ln])\w+(?:\.[48]h\b| h\d+\b| v\d+\.[48]h\b)",
    # ldaddal w0, w1, [x2]
    "LSE": r"(?:casp?|swp|(?:ld|st)(?:add|clr|eor|set|[su]max|[su]min))a?l?[bh]? [wx]",
    "RCPC": r"ldapr[bh]?\b",
    "RDM": r"sqrdml[as]h\b",
    "CRC32": r"crc32c?[bhwx] w",
    "AES": r"aes(?:[ed]|i?mc)\b",
    "SHA3": r"(?:sha512\w+|eor3|bcax|rax1|xar)\b",
    "SHA2": r"sha256(?:h2?|su[01])\b",
    "PAuth": r"(?:reta[ab]|bl?ra[ab]z?|ldra[ab]|(?:pac|aut)[id]z?[ab])\b",
    # vaddps %zmm0, %zmm1, %zmm2
    "AVX-512": r"v.*\b(?:zmm\d|[xy]mm(?:1[6-9]|[23]\d))",
    "FMA": r"vfn?m(?:add|sub)\w*(?:132|213|231)",
    "AVX2": r"vp(?:add|sub|mul|madd|broadcast|and|or|xor|shuf|cmp|s[lr][la])\w* .*\bymm\d",
    "AVX": r"v.*\bymm\d",
}
_PATTERNS = {feature: re.compile(pattern) for feature, pattern in PATTERNS.items()}
#: What follows the operands: "; =0x30", "// comment", "<symbol+4>".
COMMENT = re.compile(r";|//|<")


def feature_in_groups(groups: Iterable[str]) -> str | None:
    names = [name for name in groups if name.startswith(_GROUP_PREFIXES)]
    if not names:
        return None
    for prefix, feature in GROUPS.items():
        if any(name.startswith(prefix) for name in names):
            return feature
    return None


def feature_in_text(instruction: str) -> str | None:
    text = " ".join(COMMENT.split(instruction[:200].lower(), maxsplit=1)[0].split())
    return next((feature for feature, pattern in _PATTERNS.items() if pattern.match(text)), None)
