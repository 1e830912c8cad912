from django import template
from django.utils.html import format_html

from crashboard.devices.labels import is_in_name
from crashboard.devices.names import DeviceNames

register = template.Library()


@register.simple_tag
def device(identifier: str | None, names: DeviceNames, maker: str | None = None) -> str:
    """Show a device's name, and beside it the identifier, which tells its variants apart."""
    if not identifier:
        return ""
    name = names.name(identifier, maker)
    if is_in_name(identifier, name):
        return name
    return format_html('{} <span class="device-id">{}</span>', name, identifier)
