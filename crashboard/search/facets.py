"""Filters on one fact of a crash: its OS, device, architecture, app version or a tag."""

from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Lower

from crashboard.search import app_versions
from crashboard.search.context import SearchContext
from crashboard.search.values import like
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.os_spellings import usual_name
from ingest.models import CrashTag, IssueFacet, Project


def rows(project: Project, key: str, value: str) -> Q:
    """Select the rows of facets that a filter means."""
    if key == "app_version":
        return Q(key=key, value__in=app_versions.spellings(project, value))
    found = like("value", value)
    if key == "arch" and (usual := architecture(value)) and not value.endswith("*"):
        found |= Q(value=usual)
    elif key == "os":
        found |= Q(value=usual_name(value))
    return Q(key=key) & found


def issues(key: str, context: SearchContext, value: str) -> Q:
    # Match among the project's few values first, so that the issues' many rows are read by index.
    meant = context.project.facets.filter(rows(context.project, key, value)).values("value")
    return Q(pk__in=IssueFacet.objects.filter(key=key, value__in=meant).values("issue"))


def on_device(context: SearchContext, value: str) -> Q:
    return on_any_of(context.devices.meant_by(value))


def on_any_of(devices: list[str]) -> Q:
    return Q(pk__in=IssueFacet.objects.filter(key="device", value__in=devices).values("issue"))


def tag_pattern(value: str) -> str:
    """Take a key, "key:value" or the start of either, and return it as `like` reads it."""
    return value if ":" in value or value.endswith("*") else f"{value}:*"


def unsummed_tags(project: Project, pattern: str) -> QuerySet[CrashTag] | None:
    """Return the matching tags that only crashes hold, unless there can be none."""
    sought = pattern.removesuffix("*").lower()
    keys = [f"{key.lower()}:" for key in project.unsummed_tag_keys]
    if not any(key.startswith(sought) or sought.startswith(key) for key in keys):
        return None
    matches = like("tag", pattern) if pattern.endswith("*") else Q(lower=Lower(Value(pattern)))
    return CrashTag.objects.alias(lower=Lower("tag")).filter(matches)


def tagged(context: SearchContext, value: str) -> Q:
    pattern = tag_pattern(value)
    summed = issues("tag", context, pattern)
    tags = unsummed_tags(context.project, pattern)
    return summed if tags is None else summed | Q(pk__in=tags.values("crash__issue"))


def in_environment(context: SearchContext, value: str) -> Q:
    return tagged(context, f"environment:{value}")
