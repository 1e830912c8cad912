"""/metrics, for Prometheus."""

from collections.abc import Iterator

from django.db.models import Count, Sum
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from rest_framework.request import Request

from crashboard.accounts.models import Scope
from crashboard.api.access import require_all_projects
from crashboard.api.views.base import View
from crashboard.queues import QUEUES
from ingest.models import Issue
from symbols.base.jobs import Job


class Gauges(Collector):
    """Figures from the database, so every web process reports the same."""

    def collect(self) -> Iterator[Metric]:
        jobs = GaugeMetricFamily("crashboard_jobs", "Unfinished jobs.", labels=["queue", "status"])
        ages = GaugeMetricFamily(
            "crashboard_oldest_pending_seconds", "Longest wait for a worker.", labels=["queue"]
        )
        for queue in QUEUES:
            jobs.add_metric(
                [queue.name, "pending"], queue.jobs.filter(due_at__isnull=False).count()
            )
            jobs.add_metric(
                [queue.name, "failed"], queue.jobs.filter(status=Job.Status.FAILED).count()
            )
            ages.add_metric([queue.name], queue.oldest_pending_seconds())
        labels = ["project", "status"]
        issues = GaugeMetricFamily("crashboard_issues", "Issues.", labels=labels)
        crashes = GaugeMetricFamily("crashboard_crashes", "Crashes counted.", labels=labels)
        rows = Issue.objects.visible().live().values_list("project__slug", "status")
        for *key, issue_count, crash_count in rows.annotate(Count("pk"), Sum("count")):
            issues.add_metric(key, issue_count)
            crashes.add_metric(key, crash_count)
        yield from (jobs, ages, issues, crashes)


class Metrics(View):
    scopes = {"GET": (Scope.READ,)}

    @extend_schema(exclude=True)
    def get(self, request: Request) -> HttpResponse:
        require_all_projects(request, "Metrics cover every project")
        return HttpResponse(generate_latest(Gauges()), content_type=CONTENT_TYPE_LATEST)
