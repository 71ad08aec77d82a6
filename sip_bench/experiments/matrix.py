"""Candidates as a person writes them, in which a list multiplies."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json
from sip_bench.runs.options import RunOptions
from sip_bench.runs.variant_options import VariantOptions

MOST_CANDIDATES = 32
VARIANT_KEYS = (
    *(name for name, field in VariantOptions.model_fields.items() if field.description),
    "param",
    "label",
)


class WrittenVariant(NamedTuple):
    """What was asked of one variant, and where that was written."""

    place: str
    changes: Json


def multiplied(candidates: Sequence[Mapping[str, Any]], place: str) -> list[WrittenVariant]:
    """A list in a candidate multiplies it: there is one for each combination of the values."""
    sides: list[WrittenVariant] = []
    for number, candidate in enumerate(candidates, 1):
        side = WrittenVariant(f"{place}, number {number}", dict(candidate))
        check_keys(side)
        factors = {k: v if isinstance(v, list) else [v] for k, v in candidate.items()}
        if empty := next((key for key, values in factors.items() if not values), None):
            raise InputError(f"{side.place}: The list of {empty} is empty. Give it a value.")
        if len(sides) + math.prod(map(len, factors.values())) > MOST_CANDIDATES:
            raise InputError(
                f"{place}: That makes more than {MOST_CANDIDATES} candidates. Shorten a list."
            )
        for values in itertools.product(*factors.values()):
            sides.append(WrittenVariant(side.place, dict(zip(factors, values, strict=True))))
    return sides


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put the place of a mistake ahead of its message."""
    try:
        yield
    except InputError as error:
        if not place:
            raise
        raise InputError(f"{place}: {error}") from None


def check_keys(side: WrittenVariant) -> None:
    for key in side.changes:
        if key in RunOptions.model_fields.keys() - {*VariantOptions.model_fields, "label"}:
            raise InputError(
                f'{side.place}: "{key}" is the same for every variant. Write it on the experiment.'
            )
        if key not in VARIANT_KEYS:
            [nearest] = get_close_matches(key, VARIANT_KEYS, n=1, cutoff=0)
            raise InputError(
                f'{side.place}: There is no setting "{key}". Did you mean "{nearest}"?'
            )
