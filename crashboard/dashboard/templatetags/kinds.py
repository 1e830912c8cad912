"""What pages say of each kind of crash."""

from django import template

from crashboard.display import kinds

register = template.Library()
register.filter("kind_mark", kinds.mark)
register.filter("termination_facts", kinds.termination_facts)
register.filter("why_no_stack", kinds.why_no_stack)


@register.filter
def kind_description(kind: str) -> str:
    return kinds.DESCRIPTIONS[kind]


@register.filter
def thread_heading(kind: str) -> str:
    return kinds.THREADS[kind]
