"""Mail to people who are assigned or mentioned. It is queued in the transaction of that action."""

import re
from typing import Any

from django.db.models import QuerySet

from crashboard.accounts.models import User
from crashboard.alerts.announce import Alert, tell
from crashboard.alerts.models import Event
from ingest.models import Activity

# Thanks, @ada.lovelace. Not in ada@example.com or https://example.com/@ada.
MENTION = re.compile(r"(?<![\w@+/])@(?P<name>[\w.@+-]+)")


def tell_assignee(activity: Activity, assignee_id: int, **_: Any) -> None:
    if assignee := _recipients(activity).filter(pk=assignee_id).first():
        note = f"{_actor(activity)} assigned this issue to you."
        tell(activity.issue.project, assignee, [Alert(Event.ASSIGNED, activity.issue, note=note)])


def tell_mentioned(activity: Activity, **_: Any) -> None:
    mentioned = _mentioned_in(activity.text)
    if not mentioned:
        return
    issue, note = activity.issue.survivor(), f"{_actor(activity)} mentioned you."
    for user in _recipients(activity).filter(pk__in=mentioned):
        tell(issue.project, user, [Alert(Event.MENTIONED, issue, note=note, quote=activity.text)])


def _mentioned_in(text: str) -> set[int]:
    """Return the ids of the users named, in any case. A full stop may follow a name, or end it."""
    names = {match["name"] for match in MENTION.finditer(text)}
    if not names:
        return set()
    exact = dict(User.objects.values_list("username", "pk"))
    in_any_case = {username.casefold(): pk for username, pk in exact.items()}
    ids = set()
    for name in names:
        for spelling in (name, name.rstrip(".-")):
            if pk := exact.get(spelling) or in_any_case.get(spelling.casefold()):
                ids.add(pk)
                break
    return ids


def _recipients(activity: Activity) -> QuerySet[User]:
    """Every active account may read every issue. Nobody is told what they did themselves."""
    users = User.objects.filter(is_active=True, wants_mail=True).exclude(email="")
    return users.exclude(pk=activity.actor_id) if activity.actor_id else users


def _actor(activity: Activity) -> str:
    return activity.actor.get_username() if activity.actor else "Someone using the API"
