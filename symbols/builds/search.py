"""The search of the Builds page and route."""

import re

from django.db.models import Q, QuerySet

from symbols.base.text import storable
from symbols.models import Build, BuildName


def search_builds(query: str) -> QuerySet[Build]:
    """Find builds by words: part of a name or app version, an architecture, or an id's start."""
    builds = Build.objects.prefetch_related("files")
    for word in storable(query).lower().split()[:10]:
        named = BuildName.objects.filter(key__regex=f"^name:.*{re.escape(word)}")
        condition = Q(pk__in=named.values("build")) | Q(arch=word)
        condition |= Q(build_id__startswith=word.replace("-", "") or word)
        if word[0].isalnum():  # the versions are searched as JSON text, punctuation and all
            condition |= Q(app_versions__icontains=word)
        builds = builds.filter(condition)
    return builds
