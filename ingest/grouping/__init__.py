"""Which crashes are the same bug: signatures for identity, and `matching` for the rest."""

from ingest.grouping.calls import is_machinery
from ingest.grouping.libraries import is_driver, is_system
from ingest.grouping.rules import RULES_VERSION, Rules, RulesError
from ingest.grouping.signature import ComputedSignature, Decision, SignedStack, sign, sign_stack
from ingest.grouping.sites import Site, site_of
from ingest.grouping.text.function_names import short_name
from ingest.grouping.threads import worker_name
from ingest.grouping.trace_hash import hash_trace, old_trace_hash

__all__ = [
    "RULES_VERSION",
    "ComputedSignature",
    "Decision",
    "Rules",
    "RulesError",
    "SignedStack",
    "Site",
    "hash_trace",
    "is_driver",
    "is_machinery",
    "is_system",
    "old_trace_hash",
    "short_name",
    "sign",
    "sign_stack",
    "site_of",
    "worker_name",
]
