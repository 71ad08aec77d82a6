"""Which column of a table plays which role."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from sip_bench.core.errors import InputError
from sip_bench.tables.rows import FileTable, Layout, listed, quoted

Columns = dict[str, str | None]
"""Each role's header, or None where the table has none."""


@lru_cache(maxsize=4096)
def name_key(header: str) -> str:
    """A header without its case, accents, spaces, punctuation and soft hyphens."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", header[:200].casefold()))
    return f"__{letters}" if header.startswith("__") else letters  # promptfoo's own columns


@lru_cache(maxsize=4096)
def header_words(header: str) -> str:
    """A header as its words in lower case: "answerKey" is "answer key"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|[_\W]+", " ", header[:200])
    return " ".join(map(name_key, spaced.split()))


class Roles:
    """The headers that each role is known by, separated by commas, likeliest first."""

    def __init__(self, **headers: str) -> None:
        self.keys = {role: [*map(name_key, known.split(", "))] for role, known in headers.items()}
        self._role_of = {key: role for role, keys in self.keys.items() for key in keys}

    def role_of(self, header: str) -> str | None:
        return self._role_of.get(name_key(header))

    def fit(self, headers: Iterable[str], chosen: Mapping[str, str]) -> int:
        """How many roles the headers would fill."""
        known = self._role_of | {name_key(name): role for role, name in chosen.items() if name}
        return len({known[key] for key in map(name_key, headers) if key in known})

    def layout(self, chosen: Mapping[str, str]) -> Layout:
        return Layout(lambda headers: self.fit(headers, chosen))

    def assign(self, table: FileTable, chosen: Mapping[str, str]) -> Columns:
        """A person's choices come first. A choice of no header leaves its role empty."""
        if unknown := [role for role in chosen if role not in self.keys]:
            raise InputError(
                f"There is no role {quoted(unknown[0])}. The roles are {', '.join(self.keys)}."
            )
        columns = {
            role: find_header(table, name) if name else None for role, name in chosen.items()
        }
        free = {name_key(h): h for h in reversed(table.headers) if h not in columns.values()}
        for role, keys in self.keys.items():
            if role not in chosen:
                known = (free[key] for key in keys if key in free)
                filled = (h for h in known if any(row.text(h) for row in table.rows))
                columns[role] = next(filled, None)
        return {role: columns[role] for role in self.keys}


def find_header(table: FileTable, name: str) -> str:
    if name in table.headers:
        return name
    for header in table.headers:
        if name_key(header) == name_key(name):
            return header
    raise InputError(
        f"{table.name} has no column {quoted(name)}. Its columns are {listed(table.headers, 30)}."
    )
