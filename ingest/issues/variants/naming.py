"""Giving each site its variant. Call these inside `Project.locked`."""

from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Exists, OuterRef

from ingest.grouping import Site
from ingest.models import Project, Split, Trace, Variant, VariantKey
from symbols.base.batches import chunked, grouped


class KnownVariants:
    """The stored variants that some sites may be."""

    def __init__(self, project: Project, sites: Iterable[Site]) -> None:
        self.by_key: dict[str, Variant] = {}
        variants: dict[int, Variant] = {}
        for keys in chunked({key for site in sites for key in site.keys}):
            rows = VariantKey.objects.filter(project=project, key__in=keys)
            for row in rows.select_related("variant"):
                self.by_key[row.key] = variants.setdefault(row.variant_id, row.variant)

    def find(self, site: Site) -> Variant | None:
        for key in (site.code_key, site.line_key):
            if key in self.by_key:
                return self.by_key[key]
        variant = self.by_key.get(site.offset_key)
        # Where both have a line, and the lines differ, an equal offset is no proof.
        return None if variant and variant.has_line and site.line_key else variant


def find_or_create_variants(project: Project, sites: Sequence[Site]) -> dict[Site, int]:
    """Return the id of each site's variant."""
    known = KnownVariants(project, sites)
    variants, new_keys = {}, {}
    for site in dict.fromkeys(sites):
        variant = variants[site] = known.find(site) or Variant(project=project, title=site.title)
        if site.line_key and site.line_key not in known.by_key:
            _take_line(variant, site)
        for key in site.keys:
            if key not in known.by_key:
                known.by_key[key] = new_keys[key] = variant
    unsaved = {id(variant): variant for variant in variants.values() if not variant.pk}
    Variant.objects.bulk_create(unsaved.values())
    VariantKey.objects.bulk_create(
        VariantKey(project=project, key=key, variant=variant) for key, variant in new_keys.items()
    )
    return {site: variant.pk for site, variant in variants.items()}


def update_variants(project: Project, sites: Mapping[int, Site]) -> None:
    """Take the sites of stored traces that were signed again, by trace id."""
    variant_ids = find_or_create_variants(project, list(sites.values()))
    rows = Trace.objects.filter(pk__in=sites).values_list("pk", "variant", "signature__split")
    changed = {}
    for pk, old_id, split_id in rows:
        new_id = variant_ids[sites[pk]]
        if new_id != old_id:
            changed[pk] = new_id
            if split_id:
                Split.objects.get(pk=split_id).variants.add(new_id)
    for variant_id, trace_ids in grouped(changed, changed.__getitem__).items():
        Trace.objects.filter(pk__in=trace_ids).update(variant=variant_id)


def delete_unused(variant_ids: Iterable[int | None]) -> None:
    """Delete those of these variants that no trace and no split has any more."""
    has_traces = Exists(Trace.objects.filter(variant=OuterRef("pk")))
    ids = [pk for pk in variant_ids if pk]
    Variant.objects.filter(~has_traces, pk__in=ids, splits=None).delete()


def _take_line(variant: Variant, site: Site) -> None:
    """Symbols have given the site a line, or a release has moved it."""
    variant.title, variant.has_line = site.title, True
    if variant.pk:
        variant.save(update_fields=["title", "has_line"])
