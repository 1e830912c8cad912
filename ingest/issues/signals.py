"""How other apps hear of regrouping, since `ingest` cannot import them."""

from django.dispatch import Signal

#: Sent inside the transaction when the issue `target` takes over crashes of the issue `source`
#: by a split, a join or a merge, and should inherit what other apps attached to `source`.
regrouped = Signal()
