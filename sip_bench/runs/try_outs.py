"""The part of a suite that a try-out runs."""

from collections.abc import Sequence

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case
from sip_bench.core.text import fingerprint
from sip_bench.tables.rows import listed, quoted


def chosen(
    cases: Sequence[Case], sample: int | None, category: str | None, case_id: str | None = None
) -> list[Case]:
    """The same sample each time. A larger one holds a smaller, whose answers can be reused."""
    if sample is not None and sample < 1:
        raise InputError(f"A sample has at least 1 case, not {sample}.")
    if case_id is not None and not (cases := [case for case in cases if case.id == case_id]):
        raise InputError(f"The suite has no case {quoted(case_id)} that this variant can answer.")
    if category is not None:
        known = sorted({case.category for case in cases if case.category})
        if category not in known:
            there_are = f"Its categories are {listed(known)}." if known else "It has none."
            raise InputError(f"The suite has no category {quoted(category)}. {there_are}")
        cases = [case for case in cases if case.category == category]
    kept = set(sorted((case.id for case in cases), key=lambda i: fingerprint("order", i))[:sample])
    return [case for case in cases if case.id in kept]
