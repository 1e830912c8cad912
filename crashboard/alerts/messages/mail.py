"""An alert as a mail. It is plain text, which nothing in a crash can format."""

from django.core.mail import EmailMessage
from django.template.loader import render_to_string

from crashboard.alerts.messages.content import Message
from crashboard.alerts.models import Channel, Delivery
from crashboard.digests.mail import headers
from crashboard.display.wording import one_line
from crashboard.web import links
from symbols.base.text import printable


def body(channel: Channel, message: Message) -> str:
    context = {
        "message": next(message.shorter_versions()),
        "quoted_lines": [printable(line, " ") for line in message.quote.splitlines()],
        "is_personal": bool(channel.user_id),
        "account_url": links.absolute("account"),
        "settings_url": links.absolute("alert-channels", channel.project.slug),
    }
    return render_to_string("alerts/mail.txt", context)


def compose(delivery: Delivery) -> EmailMessage:
    channel = delivery.channel
    subject = one_line(f"[{channel.project.name}] {delivery.headline}", 160)
    return EmailMessage(
        subject=headers.literal(subject),
        body=delivery.body,
        to=[channel.recipient],
        headers=headers.automatic(delivery.message_id),
    )
