"""How other apps hear of merges and regrouping, since `ingest` cannot import them.

Both are sent inside the transaction, with the project locked.
"""

from django.dispatch import Signal

#: The new issue `part` took traces from `home`, and should get a copy of what that shows.
split_off = Signal()
#: The issues that make up `family` may have changed.
family_changed = Signal()
