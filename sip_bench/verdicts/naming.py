"""Naming cases in a sentence."""

import re
from collections.abc import Mapping, Sequence

from sip_bench.core.records import CaseSummary
from sip_bench.core.text import count, one_line, trim
from sip_bench.privacy.masking import masked

_GENERATED_ID = re.compile(r"[0-9a-f]{12}(-\d+)?")
_MOST_IDS, _MOST_TEXTS = 5, 2


def named_cases(ids: Sequence[str], cases: Mapping[str, CaseSummary]) -> str:
    """Count these cases and name the first few: by their ids, or by text if we made those."""
    generated = any(_GENERATED_ID.fullmatch(case) for case in ids[:_MOST_IDS])
    if generated and all(cases[case].text for case in ids[:_MOST_TEXTS]):
        texts = (masked(cases[case].text) for case in ids[:_MOST_TEXTS])
        names = [f'"{trim(one_line(text), 50)}"' for text in texts]
    else:
        names = list(ids[:_MOST_IDS])
    if more := len(ids) - len(names):
        names.append(f"and {more:,} more")
    return f"{count(len(ids), 'case')} ({', '.join(names)})"
