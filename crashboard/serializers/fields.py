"""Fields that the serializers share."""

from typing import Any

from rest_framework import serializers

from crashboard.web.links import absolute


class Serializer(serializers.Serializer[Any]):
    pass


class Choice(serializers.ChoiceField):
    """A choice that says what there is to choose from."""

    def __init__(self, choices: Any, **options: Any) -> None:
        super().__init__(choices, **options)
        message = f"{self.error_messages['invalid_choice']} Give one of {', '.join(self.choices)}."
        self.error_messages = {**self.error_messages, "invalid_choice": message}


class Text(serializers.CharField):
    """A string that is null when unknown."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: Any) -> Any:
        return str(value) or None


class Address(Text):
    def to_representation(self, value: Any) -> str:
        return hex(value)


class Link(serializers.CharField):
    """The public URL of a route that takes the object's id."""

    def __init__(self, route: str) -> None:
        self.route = route
        super().__init__(source="pk", read_only=True)

    def to_representation(self, value: Any) -> str:
        return absolute(self.route, value)
