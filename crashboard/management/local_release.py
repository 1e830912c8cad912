"""The API's answer about a release, read from the local installation."""

from typing import Any

from django.core.management import CommandError

from crashboard.api.serializers.releases import ReleaseReportSerializer
from crashboard.management.installation_command import get_project, prepare_database
from crashboard.releases.report import NoReleaseError, SameReleaseError, report_on
from symbols.base.text import escaped


def read_report(slug: str, version: str, against: str) -> dict[str, Any]:
    prepare_database(may_create=False)
    try:
        report = report_on(get_project(slug), version, against)
    except (NoReleaseError, SameReleaseError) as error:
        raise CommandError(escaped(str(error))) from None
    return dict(ReleaseReportSerializer(report).data)
