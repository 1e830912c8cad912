"""Reading how many crashes an issue has on each OS version, with each numbered beta apart."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ingest.formats.fields.os_versions import with_beta
from ingest.models import IssueBeta, IssueOs

_COLUMNS = ("issue", "os_name", "os_version", "count")


class CountedOs(NamedTuple):
    name: str
    version: str
    beta: bool
    #: None for a release, and for crashes that do not say which beta they were on.
    beta_number: int | None = None

    @property
    def number_label(self) -> str:
        """The version without the OS's name, such as "26.5 beta 4"."""
        return self.version and with_beta(self.version, self.beta, self.beta_number)


def crashes_by_os(issue_ids: Collection[int]) -> dict[int, Counter[CountedOs]]:
    counts: dict[int, Counter[CountedOs]] = {issue_id: Counter() for issue_id in issue_ids}
    series = IssueOs.objects.filter(issue__in=issue_ids)
    for issue_id, name, version, count, beta in series.values_list(*_COLUMNS, "beta"):
        counts[issue_id][CountedOs(name, version, beta)] += count
    betas = IssueBeta.objects.filter(issue__in=issue_ids)
    for issue_id, name, version, count, number in betas.values_list(*_COLUMNS, "beta_number"):
        counts[issue_id][CountedOs(name, version, beta=True, beta_number=number)] += count
        counts[issue_id][CountedOs(name, version, beta=True)] -= count
    # Unary plus drops the counts that are not positive.
    return {issue_id: +own for issue_id, own in counts.items()}
