"""Short mangled names in which each part is the one before it twice over."""

from string import ascii_lowercase, ascii_uppercase, digits


def cxx(levels, function="f"):
    """`f(a<int, int>, a<a<int, int>, a<int, int>>, ...)`, with up to 36 levels."""
    doublings = (f"S_IS{n}_S{n}_E" for n in (digits + ascii_uppercase)[:levels])
    return f"_Z{len(function)}{function}1aIiiE{''.join(doublings)}"


def rust(levels):
    base62 = digits + ascii_lowercase + ascii_uppercase
    name, last = "INvC1a1fTuuE", len("INvC1a1f")
    for _ in range(levels):
        reference = f"B{base62[(last - 1) // 62]}{base62[(last - 1) % 62]}_"
        name, last = f"{name}T{reference}{reference}E", len(name)
    return f"_R{name}E"


def swift(levels):
    """With up to 23 levels."""
    first, *others = (f"ACyA{n}A{n}G" for n in ascii_uppercase[3:][:levels])
    return f"$s1a1bVySiSiG_{first}{''.join(others)}tD"


NAMES = {
    "C++": cxx(36),
    "Rust": rust(36),
    "Swift": swift(23),
    "quick but megabytes long": cxx(15),
    "repeated in Swift": "$sSi_" + "S2000i" * 1300 + "tD",
}
