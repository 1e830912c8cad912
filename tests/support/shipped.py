"""Builds that are only rows, for tests of app versions. "libapp-2" is a second build of libapp.so."""

import hashlib
from datetime import UTC, datetime, timedelta

from symbols.binaries.ids import short_id
from symbols.builds.versions import add_version, remove_versions
from symbols.lookup.build_names import lookup_key
from symbols.models import EVERY_PROJECT, Build, BuildVersion
from tests.support.crashes import settle, tombstone


def june(day):
    return datetime(2026, 6, day, tzinfo=UTC)


def id_of(label):
    return hashlib.sha256(label.encode()).hexdigest()[:40]


def name_of(label):
    return f"{label.partition('-')[0]}.so"


def ship(version, *labels, day=1, arch="arm64", project=None):
    """Upload these builds as a version on a day of June, and let the stored crashes follow."""
    for label in labels:
        build, _ = Build.objects.get_or_create(
            build_id=id_of(label), short_id=short_id(id_of(label)), name=name_of(label), arch=arch
        )
        build.names.get_or_create(key=lookup_key(build.name, None))
        add_version(build, version, june(day), project.pk if project else EVERY_PROJECT)
        settle()


def take_off(version, label):
    assert remove_versions(
        BuildVersion.objects.filter(version=version, build__build_id=id_of(label))
    )
    settle()


def in_builds(*labels, day=15, **report):
    """Write a tombstone of noon on a day of June, with a frame in each build, top first."""
    frames = []
    for number, label in enumerate(labels):
        folder = "/system/lib64" if name_of(label) == "libc.so" else "/data/app/lib/arm64"
        frames.append(
            f"{0x1000:016x}  {folder}/{name_of(label)} (step{number}+8) (BuildId: {id_of(label)})"
        )
    at = june(day) + timedelta(hours=12)
    return tombstone(*frames, at=f"{at:%Y-%m-%d %H:%M:%S%z}", **report)
