from django.apps import AppConfig


class SentryCliConfig(AppConfig):
    name = "crashboard.sentry.cli"
    label = "sentry_cli"
