"""Converters for the parts of a route."""

from urllib.parse import quote, unquote

from django.urls.converters import PathConverter


class VersionConverter(PathConverter):
    """Any text. What a browser would alter in a path, such as "a/../b", is escaped twice."""

    def to_python(self, value: str) -> str:
        return unquote(value)

    def to_url(self, value: str) -> str:
        has_odd_segment = not {"", ".", ".."}.isdisjoint(value.split("/"))
        if has_odd_segment or "%" in value or not value.isprintable():
            return quote(value, safe="").replace(".", "%2E")
        return value
