"""Which cases a search learns from, which it chooses by, and which it never sees."""

from collections.abc import Sequence
from math import inf

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, Record
from sip_bench.core.text import count, fingerprint
from sip_bench.improve.likeness import wording
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.suites.domain import Domain

SET_ASIDE = 0.5
"""A fault shows on fewer cases than it takes to prove it mended. They are the same cases in every
search, so that none is tuned on what another is confirmed on.
"""
MOST_SCORED = 50
_FEWEST_SCORED = 15
_FEWEST_SAMPLED = 20


class Split(Record):
    feedback: list[str]
    """The cases whose answers and scores are shown to the model that rewrites."""
    scoring: list[str]
    """The cases by which candidates are ranked."""
    unseen: list[str]
    set_aside: bool
    """The suite holds no case out, so the search chose its own."""


def split(
    domain: Domain, cases: Sequence[Case], most_scored: int = MOST_SCORED, most_unseen: float = inf
) -> Split:
    """`most_unseen` is for cases that are set aside. All that the suite holds out are used."""
    own = [case for case in cases if not case.model_written]
    held_out = [case for case in own if case.held_out]
    unseen = held_out or domain.set_aside(own, SET_ASIDE)
    # A prompt that had learnt the twin or the sibling of an unseen case would seem to generalise.
    units, wordings = {case.unit for case in unseen}, set(map(wording, unseen))
    tuning = [
        case.id
        for case in sorted(cases, key=lambda case: (case.model_written, fingerprint(case.unit)))
        if not (case.held_out or case.unit in units or wording(case) in wordings)
    ]
    # Copies of one case would each count as evidence.
    unseen = list({wording(case): case for case in unseen}.values())
    if not held_out and most_unseen < len(unseen):
        ids = sorted((case.id for case in unseen), key=fingerprint)
        sample = set(ids[: max(_FEWEST_SAMPLED, int(most_unseen))])
        unseen = [case for case in unseen if case.id in sample]
    if min(independent := len({case.unit for case in unseen}), len(tuning)) < FEWEST_UNITS:
        raise InputError(
            f"The suite is too small to improve a prompt on. It would leave "
            f"{count(len(tuning), 'case')} to search with, and {independent} "
            f"independent ones of your own to confirm on. Each takes at least {FEWEST_UNITS}: "
            "add cases, to 60 or more if you can."
        )
    divided = len(tuning) >= 2 * _FEWEST_SCORED
    scored = max(_FEWEST_SCORED, min(most_scored, len(tuning) // 2)) if divided else len(tuning)
    return Split(
        feedback=tuning[scored:] if divided else tuning,
        scoring=tuning[:scored],
        unseen=[case.id for case in unseen],
        set_aside=not held_out,
    )
