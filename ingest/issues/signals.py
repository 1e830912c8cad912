"""How other apps hear of what happens to issues, since `ingest` cannot import them.

Each is sent inside the transaction. Except for a comment, the project is locked.
"""

from django.dispatch import Signal

#: The new issue `part` took traces from `home`, and should get a copy of what that shows.
split_off = Signal()
#: The issues that make up `family` may have changed.
family_changed = Signal()
#: The pipeline stored new crashes in `project`. `crash_ids` maps each `UploadedCrash` to its id,
#: and `after` is the project's latest serial before that.
crashes_arrived = Signal()
#: Late symbols showed the stored crashes `crash_ids` to be a regression or a bug of their own.
#: `project` and `after` are as above.
symbols_brought_news = Signal()
#: A person or a token gave an issue to the user `assignee_id`, as `activity` records.
assigned = Signal()
#: `activity` is a new comment.
commented = Signal()
