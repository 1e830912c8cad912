from datetime import datetime
from typing import Any

from django.db import migrations

from symbols.base.version_names import normalise, release_of


def date_versions(apps: Any, schema_editor: Any) -> None:
    """A version is known since the upload that first brought the build under it."""
    uploads = apps.get_model("symbols", "BuildUpload").objects.exclude(app_version="")
    first_uploads: dict[tuple[str, str], datetime] = {}
    for upload in uploads.order_by("created_at").iterator():
        for build in upload.builds:
            key = (build["build_id"], normalise(upload.app_version))
            first_uploads.setdefault(key, upload.created_at)

    model = apps.get_model("symbols", "BuildVersion")
    rows = []
    for build in apps.get_model("symbols", "Build").objects.iterator():
        since = build.created_at
        for version in dict.fromkeys(normalise(text)[:100] for text in build.app_versions):
            # With no upload on record, it is at least no older than the version listed before it.
            since = first_uploads.get((build.build_id, version), since)
            rows.append(
                model(build_id=build.pk, version=version, release=release_of(version), since=since)
            )
    model.objects.bulk_create(rows, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("symbols", "0006_build_versions")]

    operations = [migrations.RunPython(date_versions)]
