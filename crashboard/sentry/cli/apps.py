from django.apps import AppConfig
from django.db.models.signals import post_delete


class SentryCliConfig(AppConfig):
    name = "crashboard.sentry.cli"
    label = "sentry_cli"

    def ready(self) -> None:
        from crashboard.sentry.cli import sources

        post_delete.connect(sources.delete_with_build, sender="symbols.Build")
