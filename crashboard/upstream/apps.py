from django.apps import AppConfig

from ingest.issues.signals import regrouped


class UpstreamConfig(AppConfig):
    name = "crashboard.upstream"

    def ready(self) -> None:
        from crashboard.upstream.filings import carry_over

        regrouped.connect(carry_over)
