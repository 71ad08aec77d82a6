"""Storing cases as a new suite, or as the next version of one."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, Suite
from sip_bench.core.text import count, one_line
from sip_bench.stats.holdout import is_held_out
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.store import suites
from sip_bench.store.database import Database
from sip_bench.suites.clusters import with_clusters
from sip_bench.suites.merging import contents, merge_note, merged

_SHARE = "held_out_share"


class Destination(NamedTuple):
    """A suite that exists, or a name. Cases saved under a suite's name are its next version."""

    name: str = ""
    description: str = ""
    suite: Suite | None = None
    """The version that was edited. If there are later ones, the edit is merged with them."""
    holdout: float | None = None
    """The share of its cases to hold out. Later versions keep it, unless they are given another."""

    def check(self, kind: str) -> None:
        if self.holdout is not None and not 0 <= self.holdout < 1:
            raise InputError(f"The share to hold out is from 0 to under 1, not {self.holdout:g}.")
        if self.suite is None and not self.name.strip():
            raise InputError("Give the suite a name.")
        if self.suite and self.suite.kind != kind:
            raise InputError(
                f'"{self.suite.name}" holds another kind of cases. Make a new suite of these.'
            )


def save(
    db: Database,
    /,
    to: Destination,
    cases: Sequence[Case],
    call_keys: Sequence[str] = (),
    **facts: Any,
) -> Suite:
    """`facts` are further fields of the suite. The same cases again make no new version."""
    if not cases:
        raise InputError("A suite needs at least one case.")
    new = Suite(
        **facts
        | {"name": one_line(to.name), "description": to.description, "case_count": len(cases)}
    )
    with db.transaction():
        suites.lock_names(db)
        namesake = suites.named(db, new.name)
        old = suites.find(db, to.suite.id) if to.suite else namesake
        if old and namesake and namesake.id != old.id:
            raise InputError(f'Another suite is named "{new.name}". Choose another name.')
        seen, to = to.suite, to._replace(suite=old)
        to.check(new.kind)
        before = suites.cases(db, old) if old else []
        if seen and old and seen.version < old.version:
            cases, clashes = merged(suites.cases(db, seen), before, cases)
            notes = [merge_note(seen.version, old.version, clashes), *new.notes]
            new = new.model_copy(update={"notes": notes, "case_count": len(cases)})
        if new.kind == "cases":
            cases = with_clusters(cases)
        new, cases = _holding_out(db, new, cases, to, before)
        if old is None:
            return suites.add(db, new, cases, call_keys)
        renamed = new.name and new.name != (seen or old).name
        suites.describe(
            db, old.id, new.name if renamed else old.name, new.description or old.description
        )
        suites.set_prompts(db, old.id, new.prompts | old.prompts)
        if edit := _edit(before, cases):
            notes = [f"Since version {old.version}: {edit}.", *new.notes]
            suites.add(db, new.model_copy(update={"id": old.id, "notes": notes}), cases, call_keys)
        return suites.find(db, old.id)


def _holding_out(
    db: Database, suite: Suite, cases: Sequence[Case], to: Destination, before: Sequence[Case]
) -> tuple[Suite, Sequence[Case]]:
    kept = to.suite.recipe.get(_SHARE) if to.suite else None
    share = suite.recipe.get(_SHARE, kept) if to.holdout is None else to.holdout
    if share is None:
        return suite, cases
    if suite.kind != "cases":
        raise InputError(
            "This kind of suite holds cases out only when it is made from its sources."
        )
    seen = _seen(db, cases, before)
    # A model wrote its cases after seeing what fails, so they can confirm nothing.
    held = [
        not (case.model_written or case.id in seen) and is_held_out(case.id, case.cluster, share)
        for case in cases
    ]
    if all(held):
        raise InputError("Every case would be held out. Hold out a smaller share, or add cases.")
    note = f"Held out, for confirming a win: {count(sum(held), 'case')}."
    if len({c.unit for c in compress(cases, held)}) < FEWEST_UNITS:
        note += f" That is too few: a verdict takes {FEWEST_UNITS} independent cases or clusters."
    if seen:
        note += " A case that a run has seen is never held out."
    notes = [each for each in suite.notes if not each.startswith("Held out, ")]
    if share:
        notes.append(note)
    update = {"recipe": suite.recipe | {_SHARE: share}, "notes": notes}
    marked = [c.model_copy(update={"held_out": h}) for c, h in zip(cases, held, strict=True)]
    return suite.model_copy(update=update), marked


def _seen(db: Database, cases: Sequence[Case], before: Sequence[Case]) -> set[str]:
    """Return the ids of the cases that tuning may have seen, in any suite or wording."""
    texts = suites.seen_texts(db, [case.text for case in (*before, *cases)])
    ids, old_ids = {case.id for case in cases}, {case.id for case in before}
    earlier = {case.id for case in before if case.text in texts}
    seen = earlier | {case.id for case in cases if case.text in texts}
    # Rewording a case may change its id, so new cases that take the place of seen ones count too.
    if earlier - ids:
        seen |= ids - old_ids
    # What an earlier version left in view stays in view, once that suite has been run.
    if earlier:
        seen |= {case.id for case in before if not case.held_out}
    clusters = {case.cluster for case in (*before, *cases) if case.id in seen and case.cluster}
    return (seen & ids) | {case.id for case in cases if case.cluster in clusters}


def _edit(before: Sequence[Case], after: Sequence[Case]) -> str:
    old, new = contents(before), contents(after)
    tally = {
        "added": len(new.keys() - old.keys()),
        "changed": sum(old[case] != new[case] for case in old.keys() & new.keys()),
        "removed": len(old.keys() - new.keys()),
    }
    return ", ".join(f"{count(number, 'case')} {how}" for how, number in tally.items() if number)
