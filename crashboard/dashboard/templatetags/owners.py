"""Whose bug a crash is, before it is stored."""

from django import template

from crashboard.upstream.issue_owners import ProjectOwners
from crashboard.upstream.owners import Owner
from ingest.crash import Crash

register = template.Library()


@register.filter
def first_owner(crash: Crash, project_owners: ProjectOwners) -> Owner:
    return project_owners.chain(crash)[0]
