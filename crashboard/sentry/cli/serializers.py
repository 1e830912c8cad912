"""The JSON that sentry-cli sends."""

from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import ParseError

from crashboard.sentry.cli.files import File


def _checksum() -> serializers.RegexField:
    # b79b0ffa09d0db467b7024b8d1dfe2d0818903a9
    message = "A checksum is a SHA-1, in 40 lower-case hex digits."
    return serializers.RegexField(
        r"\A[0-9a-f]{40}\Z", trim_whitespace=False, error_messages={"invalid": message}
    )


class FileSerializer(serializers.Serializer[Any]):
    checksum = _checksum()
    name = serializers.CharField()
    chunks = serializers.ListField(child=_checksum(), allow_empty=False)
    debug_id = serializers.CharField(max_length=64, default="", allow_null=True)

    def validate_name(self, name: str) -> str:
        return name[-255:]  # A path ends in what matters.


class ReleaseSerializer(serializers.Serializer[Any]):
    version = serializers.CharField()


class DeploySerializer(serializers.Serializer[Any]):
    environment = serializers.CharField()
    name = serializers.CharField(default=None, allow_null=True, allow_blank=True)


def read_files(data: Any) -> list[File]:
    """Read {checksum: {"name", "chunks", "debug_id"}}."""
    if not isinstance(data, dict) or not all(isinstance(entry, dict) for entry in data.values()):
        raise ParseError("Send a JSON object with each file's name and chunks under its SHA-1.")
    serializer = FileSerializer()
    files = []
    for checksum, entry in data.items():
        files.append(File(**serializer.run_validation(entry | {"checksum": checksum})))
    return files
