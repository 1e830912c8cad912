"""Small pieces that every page may use."""

from datetime import datetime, timedelta

from django import template
from django.template import Context
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from crashboard.display.numbers import compact, percent

register = template.Library()
register.filter(compact)
register.filter(percent)

_UNITS = (
    (timedelta(days=365), "y"),
    (timedelta(days=1), "d"),
    (timedelta(hours=1), "h"),
    (timedelta(minutes=1), "m"),
)


@register.simple_tag
def icon(name: str) -> str:
    """Draw a symbol of partials/icons.html."""
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag(takes_context=True)
def nav_link(
    context: Context, label: str, route: str, *args: object, also: str = "", key: str = ""
) -> str:
    """Link to a route, marked as current on it and on the routes named in `also`."""
    url = reverse(route, args=args)
    match = getattr(context.get("request"), "resolver_match", None)
    current = "page" if match and match.url_name in {route, *also.split()} else "false"
    return format_html(
        '<a href="{}" aria-current="{}" data-key="{}">{}</a>', url, current, key, label
    )


@register.simple_tag
def in_place(push: bool = True) -> str:
    """Make the links or form within reload the page's content, keeping its scroll position.

    Without `push`, the back button skips the step. #main itself stays, so that the answer to a
    second request that was already under way still has its target.
    """
    return format_html(
        'hx-boost="true" hx-select="#main > *" hx-target="#main" hx-swap="innerHTML show:none" '
        'hx-{}-url="true"',
        "push" if push else "replace",
    )


@register.filter
def ago(moment: datetime | None) -> str:
    """Say "5m ago" or "12d ago", with the exact time as a tooltip."""
    if not moment:
        return ""
    age = timezone.now() - moment
    words = next((f"{age // unit}{name} ago" for unit, name in _UNITS if age >= unit), "just now")
    return format_html(
        '<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact(moment), words
    )


@register.filter
def exact(moment: datetime | None) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M:%S %Z}" if moment else ""
