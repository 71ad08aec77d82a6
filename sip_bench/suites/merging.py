"""Merging an edit with the versions that others saved while it was being made."""

from collections.abc import Sequence

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, Json
from sip_bench.core.text import count
from sip_bench.tables.rows import listed


def contents(cases: Sequence[Case]) -> dict[str, Json]:
    """Each case by its id, without the hash that only a stored one has."""
    return {case.id: dict(case) | {"input_hash": None} for case in cases}


def merged(
    seen: Sequence[Case], theirs: Sequence[Case], ours: Sequence[Case]
) -> tuple[list[Case], list[Case]]:
    """Their cases with our changes, and those of theirs that both changed, where ours wins."""
    before, after, other = contents(seen), contents(ours), contents(theirs)
    changed = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
    cases = {case.id: case for case in theirs if case.id in after or case.id not in changed}
    cases |= {case.id: case for case in ours if case.id in changed}
    if not cases:
        raise InputError("With the changes that someone else has just saved, no case is left.")
    clashes = [
        case
        for case in theirs
        if case.id in changed and other[case.id] not in (before.get(case.id), after.get(case.id))
    ]
    return list(cases.values()), clashes


def merge_note(seen: int, latest: int, clashes: Sequence[Case]) -> str:
    note = f"This is an edit of version {seen}, merged with someone else's version {latest}."
    if not clashes:
        return note
    return (
        f"{note} Both changed {count(len(clashes), 'case')}, whose other text is kept in version "
        f"{latest}: {listed([case.text or case.id for case in clashes])}."
    )
