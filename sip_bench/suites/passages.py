"""The columns that hold the text which a question is about."""

import re

from sip_bench.tables.columns import header_words

_PASSAGE = re.compile(
    r"(?!(?:has|is|use|with|num|n) )(?:.* )?"
    r"(?:context|passage|article|story|stories|paragraph|document|doc|background|excerpt|table)s?"
    r"(?: text| content| \d+)?|source text"
)


def is_passage(header: str) -> bool:
    return bool(_PASSAGE.fullmatch(header_words(header)))
