"""Writing a digest as a mail, in text and HTML."""

from email.policy import compat32
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string

from crashboard.digests.mail import entries, headers
from crashboard.digests.mail.sections import Section, collect_sections, sample_sections
from crashboard.digests.models import Digest
from crashboard.display.wording import one_line
from crashboard.web import links

#: The longest line that SMTP allows.
MAX_LINE = 998


class DigestMail(EmailMultiAlternatives):
    def __init__(self, digest: Digest) -> None:
        subscription = digest.subscription
        project = subscription.project
        found = collect_sections(project, digest.after, digest.through)
        sections = found or (sample_sections(project) if digest.is_test else [])
        #: Empty when there is no news.
        self.summary = ", ".join(section.summary for section in found)
        self.title = one_line(f"[{project.name}] {_headline(digest, found)}", 160)

        settings_url = links.absolute("digest-settings", project.slug)
        # A preview may show a subscription that is not saved, whose token leads nowhere.
        unsubscribe_url = (
            links.absolute("unsubscribe", subscription.token) if subscription.pk else settings_url
        )
        context = {
            "digest": digest,
            "subscription": subscription,
            "project_name": one_line(project.name, 100),
            "title": self.title,
            "summary": self.summary,
            "sections": [(section, entries.describe(section.items)) for section in sections],
            "issues_url": links.absolute("issues", project.slug),
            "settings_url": settings_url,
            "unsubscribe_url": unsubscribe_url,
        }
        self.html = render_to_string("digests/mail.html", context)
        super().__init__(
            subject=headers.literal(self.title),
            body=render_to_string("digests/mail.txt", context),
            to=[subscription.email],
            headers=_headers(digest, unsubscribe_url),
        )
        self.attach_alternative(self.html, "text/html")

    def message(self, **options: Any) -> Any:
        message = super().message(**options)
        # Folded, a long link no longer follows its header's name, and some clients miss it.
        message.policy = compat32.clone(max_line_length=MAX_LINE)
        return message


def _headline(digest: Digest, sections: list[Section]) -> str:
    headline = ", ".join(section.summary for section in sections) or "no news"
    if sum(section.total for section in sections) == 1:
        headline += f": {sections[0].items[0].issue.title}"
    return f"Test mail: {headline}" if digest.is_test else headline


def _headers(digest: Digest, unsubscribe_url: str) -> dict[str, str]:
    fields = {
        **headers.automatic(digest.pk),
        "List-Id": f"<{digest.subscription.project.slug}.digest.{headers.own_host()}>",
        "List-Unsubscribe": f"<{unsubscribe_url}>",
    }
    # RFC 8058 allows one-click only over HTTPS.
    if urlsplit(settings.CRASHBOARD_URL).scheme == "https":
        fields["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return fields
