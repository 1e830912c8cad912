from crashboard.sentry.models.discards import Discard
from crashboard.sentry.models.dsns import Dsn

__all__ = ["Discard", "Dsn"]
