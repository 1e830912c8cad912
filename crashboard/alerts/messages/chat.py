"""The payloads of chat services. In none can an item's text mention anyone or format anything."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from crashboard.alerts.messages.content import Message
from crashboard.alerts.models import Channel

Payload = dict[str, Any]
OPEN = "Open in Crashboard"
SEE_ALL = "See all issues"


def slack(message: Message) -> Payload:
    """Plain text takes no markup, and without "<" there is no mention."""
    blocks = [
        {"type": "header", "text": _slack_text(message.heading)},
        {"type": "context", "elements": [_slack_text(message.project_name or "Crashboard")]},
    ]
    for item in message.items:
        text = "\n".join([item.title, *item.lines])
        blocks += [{"type": "section", "text": _slack_text(text)}, _slack_link(OPEN, item.url)]
    if message.more_url:
        blocks += [{"type": "divider"}, _slack_link(SEE_ALL, message.more_url)]
    return {
        # This is what a notification shows.
        "text": _slack_escaped(f"[{message.project_name}] {message.headline}"),
        "blocks": blocks,
        **dict.fromkeys(("mrkdwn", "link_names", "unfurl_links", "unfurl_media"), False),
    }


def discord(message: Message) -> Payload:
    suppress_embeds = 4
    return {
        "content": _markdown(message),
        "allowed_mentions": {"parse": []},
        "flags": suppress_embeds,
    }


def mattermost(message: Message) -> Payload:
    return {"text": _markdown(message)}


def teams(message: Message) -> Payload:
    """An Adaptive Card. Its text runs take no Markdown, and a mention would need an entity."""
    body = [
        _teams_line(message.heading, weight="Bolder", size="Large"),
        _teams_line(message.project_name, isSubtle=True) | {"spacing": "None"},
    ]
    for item in message.items:
        body.append(_teams_line(item.title, weight="Bolder"))
        body += [_teams_line(line) | {"spacing": "None"} for line in item.lines]
        body.append(_teams_link(OPEN, item.url))
    if message.more_url:
        body.append(_teams_link(SEE_ALL, message.more_url))
    card = {"type": "AdaptiveCard", "version": "1.4", "body": body, "msteams": {"width": "Full"}}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


class Service(NamedTuple):
    build: Callable[[Message], Payload]
    #: The most characters in one text.
    max_text: int
    #: The most bytes in a request.
    max_bytes: int = 28_000


SERVICES: dict[str, Service] = {
    Channel.Type.SLACK: Service(slack, max_text=3_000),
    Channel.Type.DISCORD: Service(discord, max_text=2_000),
    Channel.Type.TEAMS: Service(teams, max_text=28_000),
    # A longer post is split, which could cut a code block open. Older servers split at 4,000.
    Channel.Type.MATTERMOST: Service(mattermost, max_text=4_000),
}


def body(channel_type: str, message: Message) -> str:
    """Return the fullest version of the message that the service takes."""
    service = SERVICES[channel_type]
    for version in message.shorter_versions():
        payload = service.build(version)
        text = json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
        if _longest_text(payload) <= service.max_text and len(text.encode()) <= service.max_bytes:
            break
    return text


def _longest_text(value: Any) -> int:
    """Count as JavaScript does, in which an emoji is two characters."""
    if isinstance(value, str):
        return len(value.encode("utf-16-le")) // 2
    if isinstance(value, dict):
        value = list(value.values())
    return max(map(_longest_text, value), default=0) if isinstance(value, list) else 0


def _markdown(message: Message) -> str:
    """Put all that users wrote into code blocks, where neither markup nor mentions act."""
    parts = [f"**{message.heading}** in ` {_no_backticks(message.project_name)} `"]
    for item in message.items:
        text = _no_backticks("\n".join([item.title, *item.lines]))
        parts += [f"```\n{text}\n```", f"[{OPEN}]({item.url})"]
    if message.more_url:
        parts.append(f"[{SEE_ALL}]({message.more_url})")
    return "\n".join(parts)


def _no_backticks(text: str) -> str:
    """Discord has no longer fence, and no escape inside one."""
    return text.replace("`", "'")


def _slack_escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _slack_text(text: str) -> Payload:
    return {"type": "plain_text", "text": _slack_escaped(text), "emoji": False}


def _slack_link(label: str, url: str) -> Payload:
    link = {"type": "mrkdwn", "text": f"<{_slack_escaped(url)}|{label}>", "verbatim": True}
    return {"type": "context", "elements": [link]}


def _teams_line(text: str, **style: Any) -> Payload:
    # A card would replace "{{DATE(...)}}" with a date, even in a text run.
    inert = text.replace("{{", "{\N{ZERO WIDTH SPACE}{\N{ZERO WIDTH SPACE}")
    return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": inert, **style}]}


def _teams_link(label: str, url: str) -> Payload:
    action = {"type": "Action.OpenUrl", "title": label, "url": url}
    return {"type": "ActionSet", "actions": [action]}
