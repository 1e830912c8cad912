"""Which crashes hold the free text by which their issue was found."""

from django.db.models import Min, Q

from crashboard.search import free_text
from crashboard.search.terms import Term
from crashboard.search.within import Within, of_issues
from ingest.grouping.text.messages import masked
from ingest.models import IssueFacet, Trace


def condition(within: Within, term: Term) -> Q:
    return _in_issue(within, term) if within.issue else _in_project(within, term)


def _in_issue(within: Within, term: Term) -> Q:
    names = within.devices.in_free_text(term.value)
    on_device = Q(environment__device__in=names)
    holding_it = free_text.traces(term)
    trace = within.traces.filter(holding_it).first()
    if not trace:
        # Otherwise it was found by its title, its id or a filing.
        return on_device if names else Q()
    if _is_value_in_message(trace, term.value):
        return Q(details__message__icontains=term.value) | on_device
    in_stack = within.with_trace(holding_it)
    return in_stack and in_stack | on_device


def _in_project(within: Within, term: Term) -> Q:
    """Select what `_in_issue` would for each issue, in a fixed number of queries."""
    names = within.devices.in_free_text(term.value)
    on_devices = IssueFacet.objects.filter(key="device", value__in=names).values("issue")
    traces = within.traces.filter(free_text.traces(term))
    in_stacks = traces.values("signature__issue")
    first_of_each = Trace.objects.filter(
        pk__in=in_stacks.annotate(first=Min("pk")).values("first")
    ).select_related("signature")
    in_messages = []
    for trace in first_of_each.defer("packed_sample").iterator(100):
        if _is_value_in_message(trace, term.value):
            in_messages.append(trace.signature.issue_id)
    return (
        Q(environment__device__in=names)
        | of_issues(in_messages) & Q(details__message__icontains=term.value)
        | ~of_issues(in_messages) & Q(trace__in=traces)
        | ~of_issues(in_stacks) & ~of_issues(on_devices)
    )


def _is_value_in_message(trace: Trace, text: str) -> bool:
    """Crashes with one stack may differ in the numbers, paths and addresses of their messages."""
    message, text = (trace.resolved.message or "").lower(), text.lower()
    is_only_there = trace.search_text.count(text) <= message.count(text)
    return text in message and is_only_there and text not in masked(message)
