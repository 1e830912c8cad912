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
