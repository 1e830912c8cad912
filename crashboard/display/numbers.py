"""Writing numbers, for templates and for charts."""


def compact(number: int) -> str:
    """Write 9,999 in full, then 12.3k and 4.5M."""
    if number < 10_000:
        return f"{number:,}"
    value, unit = (number / 1e3, "k") if number < 999_500 else (number / 1e6, "M")
    return f"{value:.3g}{unit}" if value < 999.5 else f"{value:,.0f}{unit}"


def percent(share: float) -> str:
    """Round a share, but never to all or none."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def crash_free(rate: float | None) -> str:
    """Write two decimals, or as many more as keep a rate with crashes from reading as 100%."""
    if rate is None:
        return ""
    if rate in (0, 1):
        return f"{rate:.0%}"
    for decimals in (2, 3, 4):
        if round(100 * rate, decimals) < 100:
            return f"{rate:.{decimals}%}"
    return ">99.9999%"
