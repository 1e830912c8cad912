"""Fields that the serializers share."""

from typing import Any

from rest_framework import serializers


class Serializer(serializers.Serializer[Any]):
    pass


class Text(serializers.CharField):
    """A string that is null when unknown."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: Any) -> Any:
        return str(value) or None


class Address(Text):
    def to_representation(self, value: Any) -> str:
        return hex(value)
