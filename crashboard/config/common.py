"""Django's settings that hold with or without an installation."""

TIME_ZONE = "UTC"
USE_I18N = False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {
            "class": "crashboard.monitoring.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "filters": {"unrepeated": {"()": "crashboard.monitoring.logs.RepeatFilter"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "line", "filters": ["unrepeated"]}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        # Its warnings name every refused URL, and some URLs hold a secret.
        "django.request": {"level": "ERROR"},
        # At lower levels it quotes hosts and answers, which may give a channel's URL away.
        "httpcore": {"level": "WARNING"},
    },
}
