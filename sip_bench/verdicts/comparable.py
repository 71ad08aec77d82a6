"""The one rule for whether two scores may be compared: the same input, truth, judge and user."""

from collections.abc import Iterable
from enum import StrEnum

from sip_bench.core.records import CaseSummary, Judge, Run
from sip_bench.core.records.judges import UNNAMED_JUDGE


class Mismatch(StrEnum):
    OTHER_JUDGE = "another judge was chosen"
    OTHER_USER = "another simulated user was chosen"
    INPUT = "the input has changed"
    TRUTH = "the expected answer, checks or rubric have changed"
    CHANGED_JUDGE = "the judge's code or address has changed"
    UNKNOWN_JUDGE = "the judge is not known to be the same"

    @property
    def mended_by_judging(self) -> bool:
        """The baseline's answer still stands, and only its score does not."""
        return self not in (Mismatch.OTHER_JUDGE, Mismatch.OTHER_USER, Mismatch.INPUT)


def mismatch(
    old: CaseSummary, old_judge: Judge, new: CaseSummary, new_judge: Judge
) -> Mismatch | None:
    """Say why a case's two scores may not be compared, if that is so."""
    return mismatches([(old, new)], old_judge, new_judge)[new.id]


def mismatches(
    cases: Iterable[tuple[CaseSummary, CaseSummary]], old_judge: Judge, new_judge: Judge
) -> dict[str, Mismatch | None]:
    """Say the same of many cases, each given as it was and as it is."""
    of_judges = judge_mismatch(old_judge, new_judge)
    if of_judges is Mismatch.OTHER_JUDGE or UNNAMED_JUDGE in (old_judge.name, new_judge.name):
        return {new.id: of_judges for _, new in cases}
    return {new.id: _case_mismatch(old, new) or of_judges for old, new in cases}


def _case_mismatch(old: CaseSummary, new: CaseSummary) -> Mismatch | None:
    if old is new:
        return None
    hashed = old.input_hash and new.input_hash
    if old.input_hash != new.input_hash if hashed else old.text != new.text:
        return Mismatch.INPUT
    return Mismatch.TRUTH if old.truth != new.truth else None


def run_mismatch(old: Run, new: Run) -> Mismatch | None:
    """Say why no score of one run may be compared with the other's, if that is so."""
    of_judges = judge_mismatch(old.judge, new.judge)
    if of_judges is Mismatch.OTHER_JUDGE or UNNAMED_JUDGE in (old.judge.name, new.judge.name):
        return of_judges
    return Mismatch.OTHER_USER if old.variant.user != new.variant.user else of_judges


def scored_alike(old: Run, new: Run) -> bool:
    """Say whether two runs' scores may be compared as they are stored, on the same cases."""
    return run_mismatch(old, new) in (None, Mismatch.UNKNOWN_JUDGE)


def judge_mismatch(old: Judge, new: Judge) -> Mismatch | None:
    """Apply the part of the rule that concerns the judges alone."""
    if UNNAMED_JUDGE in (old.name, new.name):
        return Mismatch.UNKNOWN_JUDGE
    if old.identity != new.identity:
        return Mismatch.OTHER_JUDGE
    if (old.endpoint, old.code_hash) == (new.endpoint, new.code_hash):
        # Two runs of the first release had its own judges alike, but perhaps not a team's.
        return Mismatch.UNKNOWN_JUDGE if new.external and not new.code_hash else None
    knowable = old.code_hash and new.code_hash and not new.in_process
    return Mismatch.CHANGED_JUDGE if knowable else Mismatch.UNKNOWN_JUDGE
