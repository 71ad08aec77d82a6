"""The columns that hold the text which a question is about."""

import re

from sip_bench.tables.columns import name_key

_PASSAGE = re.compile(
    r"(?:source|retrieved|retrieval|input|kb)?"
    r"(?:context|passage|article|story|stories|paragraph|document|doc|background|excerpt|table)s?"
    r"(?:text|content)?|sourcetext"
)


def is_passage(header: str) -> bool:
    return bool(_PASSAGE.fullmatch(name_key(header)))
