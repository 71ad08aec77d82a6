"""How alike cases are in what they ask."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from sip_bench.core.records import Case
from sip_bench.core.text import fingerprint, one_line
from sip_bench.suites.case_columns import LABELS, ROLES
from sip_bench.tables.rows import cell_text

NEARLY_THE_SAME = 0.85
"""The cosine of two texts' sets of three-letter pieces."""
_MOST_WEIGHED = 20_000
_CHARACTERS_READ = 2000


def plain(text: str) -> str:
    """Return the text without letter case, spacing or closing punctuation."""
    return one_line(unicodedata.normalize("NFKC", text).casefold()).rstrip(" .?!。")


def wording(case: Case) -> str:
    """Return a hash that is the same for two cases that ask the very same thing."""
    return fingerprint(*_parts(case))


def novel(new: Sequence[Case], known: Sequence[Case]) -> list[Case]:
    """Return the new cases that nearly repeat neither a known case nor an earlier new one.

    A case with other numbers in it is another case, however alike its words.
    """
    if not new:
        return []
    parts = [_parts(case) for case in (*known, *new)]
    numbers = [re.findall(r"\d+", " ".join(each)) for each in parts]
    questions, settings = (_vectors(texts) for texts in zip(*parts, strict=True))
    kept = []
    for place, case in enumerate(new, len(known)):
        alike = (questions @ questions[place].T).minimum(settings @ settings[place].T)
        twins, _ = (alike >= NEARLY_THE_SAME).nonzero()
        if not any(twin < place and numbers[twin] == numbers[place] for twin in twins):
            kept.append(case)
    return kept


def varied(cases: Sequence[Case], number: int) -> list[Case]:
    """Each pick is the likelier the less it resembles those before it, as k-means++ seeds."""
    from sklearn.cluster import kmeans_plusplus

    pool = sorted(cases, key=lambda case: fingerprint(case.id))[: max(_MOST_WEIGHED, number)]
    vectors = _vectors([_parts(case)[0] for case in pool])
    _, picks = kmeans_plusplus(vectors, number, random_state=0, n_local_trials=1)
    # Cases that differ only in their setting look the same, and may be picked twice.
    kept = set(list(dict.fromkeys(c.id for c in (*(pool[n] for n in picks), *pool)))[:number])
    return [case for case in cases if case.id in kept]


def _parts(case: Case) -> tuple[str, str]:
    """Keep the question apart from its setting, or a long document would hide a new question."""
    question = case.question
    setting = [
        *(message.text for message in question.messages if message.text != question.input),
        *question.turns[1:],
        *question.options.values(),
        *(
            cell_text(value)
            for name, value in question.variables.items()
            if value != question.input and ROLES.role_of(name) not in LABELS
        ),
    ]
    return plain(question.input or case.text), plain("\n".join(setting))


def _vectors(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import HashingVectorizer

    pieces = HashingVectorizer(
        analyzer="char", ngram_range=(3, 3), n_features=2**14, binary=True, alternate_sign=False
    )
    return pieces.transform(f"^^{text[-_CHARACTERS_READ:]}$" for text in texts)
