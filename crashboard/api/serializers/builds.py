"""Builds and their uploads as JSON."""

from rest_framework import serializers

from crashboard.api.serializers.resources import JobSerializer
from crashboard.serializers.fields import Link, Serializer, Text
from symbols.models import Build, BuildFile

BUILD_FILE_KINDS = [kind.value for kind in BuildFile.Kind]


class BuildFileSerializer(serializers.ModelSerializer[BuildFile]):
    url = Link("api:build-file")
    kind = serializers.ChoiceField(
        BUILD_FILE_KINDS,
        help_text="`binary`: ELF or Mach-O. `breakpad`: a symbol file. `mapping`: R8 or ProGuard.",
    )

    class Meta:
        model = BuildFile
        fields = [
            "name",
            "kind",
            "size",
            "sha256",
            "has_code",
            "has_symbols",
            "has_lines",
            "has_unwind_data",
            "url",
        ]


class BuildSerializer(serializers.ModelSerializer[Build]):
    app_versions = serializers.ListField(child=serializers.CharField())
    commit = serializers.CharField(allow_null=True, help_text="The one that its frames link to.")
    commits = serializers.ListField(
        source="commit_ids", child=serializers.CharField(), help_text="All that it was sent with."
    )
    has_unwind_data = serializers.BooleanField(help_text="Minidumps can be walked through it.")
    has_sources = serializers.BooleanField(help_text="Source files were sent for it.")
    files = BuildFileSerializer(many=True)

    class Meta:
        model = Build
        fields = [
            "build_id",
            "name",
            "arch",
            "app_versions",
            "commit",
            "commits",
            "has_unwind_data",
            "has_sources",
            "created_at",
            "files",
        ]


class StoredBuildSerializer(Serializer):
    build_id = serializers.CharField()
    name = serializers.CharField()
    arch = serializers.CharField()


class StoredSourcesSerializer(Serializer):
    build_id = serializers.CharField()
    files = serializers.IntegerField(help_text="How many of the bundle's files were stored.")


class SkippedFileSerializer(Serializer):
    name = Text()
    reason = serializers.CharField()


class BuildUploadSerializer(JobSerializer):
    url = Link("api:build-upload")
    builds = StoredBuildSerializer(many=True)
    sources = StoredSourcesSerializer(many=True)
    skipped = SkippedFileSerializer(many=True)


class MissingBuildSerializer(Serializer):
    name = Text()
    build_id = Text()
    is_system = serializers.BooleanField(help_text="It is part of the OS.")
    needs = serializers.ChoiceField(
        ["build", "debug_file", "mapping"],
        help_text="`debug_file`: the stored build is stripped. Upload its debug file or dSYM. "
        "`mapping`: upload the R8 mapping with this UUID.",
    )
    crashes = serializers.IntegerField()
    issues = serializers.IntegerField()
