"""What the words of a search select when they are no filter."""

import re

from django.db.models import Exists, OuterRef, Q

from crashboard.search import facets, filing_numbers, functions, text_index
from crashboard.search.context import SearchContext
from crashboard.search.terms import Term
from ingest.models import Issue, Project, Trace

# "APP-12" and "#12", after the project's slug is put in
_SHORT_ID = r"(?:#|{slug}-)(?P<number>[0-9]{{1,9}})"


def issues(context: SearchContext, term: Term) -> Q:
    project = context.project
    found = _in_title_or_stacks(term)
    if devices := context.devices.in_free_text(term.value):
        found |= facets.on_any_of(devices)
    if named := _by_short_id(project, term.value):
        return found | Q(pk=named.survivor().pk)
    return found | filing_numbers.issues(project, term.value)


def traces(term: Term) -> Q:
    """Select the stacks that hold the term."""
    found = Q(*(("search_text__contains", word.lower()) for word in term.words))
    if names := _other_names(term):
        found |= _calls(names)
    return found


def _in_title_or_stacks(term: Term) -> Q:
    as_text = Q(*map(_has_text, term.words))
    names = _other_names(term)
    if not names:
        return as_text
    # Both readings need this word, so most stacks are still read only once.
    return _has_text(_shared_word(names)) & (as_text | _has_trace(_calls(names)))


def _other_names(term: Term) -> list[str]:
    """Return the names of a function that a search for its text would miss."""
    names = functions.stored_names(term.value)
    return [] if names == [term.value.lower()] else names


def _shared_word(names: list[str]) -> str:
    words = [word for word in re.findall(r"\w+", names[0]) if word in names[-1]]
    # Of equally long words, a name is rarer than its namespace.
    return max(reversed(words), key=len, default="")


def _calls(names: list[str]) -> Q:
    """Match a whole line of the search text, or all of it after a namespace, module or folder."""
    found = Q()
    for name in names:
        line = rf"(^|\n|::|[./]){re.escape(name)}(\n|$)"
        found |= Q(search_text__contains=name) & Q(search_text__regex=line)
    return found


def _has_text(text: str) -> Q:
    in_stacks = _has_trace(Q(search_text__contains=text.lower()))
    in_title = Q(title__icontains=text) | Q(signal__iexact=text)
    return text_index.may_hold(text) & (in_title | in_stacks)


def _has_trace(where: Q) -> Q:
    return Q(Exists(Trace.objects.filter(where, signature__issue=OuterRef("pk"))))


def _by_short_id(project: Project, text: str) -> Issue | None:
    pattern = _SHORT_ID.format(slug=re.escape(project.slug))
    match = re.fullmatch(pattern, text, re.IGNORECASE)
    return project.issues.filter(number=match["number"]).first() if match else None
