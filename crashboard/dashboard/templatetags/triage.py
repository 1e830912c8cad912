"""What the triage parts of an issue's page and of the list need to know."""

from django import template

from crashboard.dashboard.presenters import fixed_in, history
from ingest import versions

register = template.Library()

register.filter("history_page", history.page_of)
register.filter("fixed_in_warning", fixed_in.warning_for)
register.filter("is_comparable", versions.is_comparable)


@register.filter
def markdown(text: str) -> str:
    from crashboard.dashboard.comments.markdown import to_html  # An idle server needs no parser.

    return to_html(text)
