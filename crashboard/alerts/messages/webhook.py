"""The JSON of a webhook, and its signature by the Standard Webhooks scheme."""

import base64
import hmac
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from crashboard.alerts.messages.content import by_urgency
from crashboard.alerts.models import SECRET_PREFIX, Delivery, Event
from crashboard.serializers.issues import IssueSerializer

TYPES: dict[str, str] = {
    Event.NEW: "issue.new",
    Event.REGRESSED: "issue.regressed",
    Event.SPIKE: "issue.spike",
    Event.RELEASE_WORSE: "release.worse",
    Event.SUMMARY: "alerts.summary",
    Event.TEST: "channel.test",
}
#: How many alerts a summary holds in full. Of the others it has the issues' ids.
MAX_IN_FULL = 10


def body(alerts: Sequence[Delivery]) -> str:
    payload = _summary(alerts) if len(alerts) > 1 else _event(alerts[0])
    return json.dumps(payload, cls=DjangoJSONEncoder, separators=(",", ":"))


def signed_headers(delivery: Delivery, now: datetime) -> dict[str, str]:
    message_id, timestamp = f"msg_{delivery.message_id.hex}", str(int(now.timestamp()))
    key = base64.b64decode(delivery.channel.secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.{delivery.body}".encode(), "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def _event(alert: Delivery) -> dict[str, Any]:
    data = dict(alert.data)
    if alert.issue:
        data["issue"] = IssueSerializer(alert.issue).data
    else:
        data["project"] = alert.channel.project.slug
    return {"type": TYPES[alert.event], "timestamp": alert.created_at, "data": data}


def _summary(alerts: Sequence[Delivery]) -> dict[str, Any]:
    issue_ids = defaultdict(list)
    for alert in alerts:
        if alert.issue:
            issue_ids[TYPES[alert.event]].append(alert.issue.pk)
    data = {
        "project": alerts[0].channel.project.slug,
        "counts": Counter(TYPES[alert.event] for alert in alerts),
        "issue_ids": issue_ids,
        "alerts": [_event(alert) for alert in by_urgency(alerts)[:MAX_IN_FULL]],
    }
    return {"type": TYPES[Event.SUMMARY], "timestamp": alerts[-1].created_at, "data": data}
