"""Residents live in the city whether or not they are awake, but only the awake have a story."""

from vw.explain.evidence import Evidence
from vw_runtime.core.records import Query
from vw_runtime.core.vocabulary import may_be_generated

WAS_DORMANT = "was never awake: residents are dormant until they come near a player"


def is_resident(entity: str) -> bool:
    return may_be_generated(entity, ["resident"])


def never_woke(evidence: Evidence, entity: str) -> bool:
    """A story that has lost its start cannot tell."""
    return is_resident(entity) and not (evidence.dropped or evidence.first(Query(entity=entity)))
