from django import template

from ingest.issues.variants import listing, splitting

register = template.Library()
register.filter(listing.has_several_variants)
register.simple_tag(splitting.splits_of)
