"""Writing rates."""

from django import template

register = template.Library()


@register.filter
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


@register.filter
def times(ratio: float) -> str:
    """Write a ratio with as many digits as a verdict's reason does."""
    return (
        f"{ratio:.2f}\N{MULTIPLICATION SIGN}"
        if ratio < 10
        else f"{ratio:,.0f}\N{MULTIPLICATION SIGN}"
    )


@register.filter
def as_width(share: float) -> str:
    return f"{share:.1%}"
