"""Writing rates."""

from django import template

from crashboard.dashboard.numbers import crash_free

register = template.Library()
register.filter(crash_free)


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
