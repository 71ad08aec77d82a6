"""Compares two expressions with math-verify. It runs in a child process, under a time limit."""

import cmath
from typing import Any

from math_verify import LatexExtractionConfig, LatexNormalizationConfig, parse, verify

# With `units`, the t of 4t would be dropped as a unit.
_WHOLE = LatexExtractionConfig(
    boxed_match_priority=0,
    normalization_config=LatexNormalizationConfig(
        basic_latex=True, units=False, malformed_operators=True, nits=True, boxed="all"
    ),
)
_SMALL = 0.01


def equal(pair: list[str]) -> bool | None:
    """Compare the expected expression with the given one. Return None if that is unreadable."""
    expected, given = map(_parsed, pair)
    if expected is None:
        raise ValueError("the expected answer cannot be read as mathematics")
    if given is None:
        return None
    return bool(verify(expected, given, timeout_seconds=None)) and not _rounded_away(
        expected, given
    )


def _parsed(latex: str) -> Any:
    boxed = rf"\boxed{{{latex}}}"
    found = parse(boxed, [_WHOLE], "no_fallback", "first_match", parsing_timeout=None)
    return found[0] if found else None


def _rounded_away(*pair: Any) -> bool:
    """math-verify rounds to six places, which makes all small numbers equal."""
    try:
        one, other = (complex(each.doit()) for each in pair)
    except (TypeError, AttributeError, OverflowError):
        return False
    return max(abs(one), abs(other)) < _SMALL and not cmath.isclose(one, other, rel_tol=1e-4)
