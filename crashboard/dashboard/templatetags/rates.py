"""Writing rates."""

from django import template

from crashboard.display.numbers import crash_free
from crashboard.releases.ratios import write_ratio

register = template.Library()
register.filter(crash_free)


@register.filter
def times(ratio: float) -> str:
    return f"{write_ratio(ratio)}\N{MULTIPLICATION SIGN}"


@register.filter
def as_width(share: float) -> str:
    return f"{share:.1%}"
