"""A project's repository, and the prefixes that are suggested for it."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers

from crashboard.serializers.fields import Choice, Serializer
from crashboard.sources.addresses import MAX_PASTED, read_address
from crashboard.sources.models import Repository
from crashboard.sources.prefixes import clean_prefixes
from crashboard.upstream.repository_paths import Prefix


class PrefixSerializer(Serializer):
    path = serializers.CharField(help_text="A folder of the machine that made the builds.")
    folder = serializers.CharField(
        default="", allow_blank=True, help_text="The same in the repository; empty for its root."
    )

    def to_internal_value(self, data: Any) -> Prefix:
        """Take a path alone too."""
        fields = super().to_internal_value({"path": data} if isinstance(data, str) else data)
        return Prefix(**fields)


class RepositorySerializer(Serializer):
    url = serializers.CharField(
        max_length=MAX_PASTED, help_text="Any of its pages, or a Git remote. Its home page is kept."
    )
    kind = Choice(
        Repository.Kind.choices, required=False, help_text="Needed unless the address shows it."
    )
    prefixes = serializers.ListField(child=PrefixSerializer(), default=list)

    def validate_prefixes(self, prefixes: list[Prefix]) -> list[Prefix]:
        return clean_prefixes(prefixes)

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        try:
            return fields | read_address(fields["url"], fields.get("kind", ""))._asdict()
        except ValidationError as error:
            raise serializers.ValidationError({"url": error.messages}) from None


class SuggestedPrefixSerializer(Serializer):
    path = serializers.CharField(source="prefix.path")
    files = serializers.IntegerField(help_text="How many files of recent builds it would link.")
    libraries = serializers.ListField(child=serializers.CharField())
    example_path = serializers.CharField(help_text="One of them, by its path in the repository.")
    example_url = serializers.CharField(allow_null=True, help_text="Null with no repository.")
