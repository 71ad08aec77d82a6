"""Every stored text that came from a user or a model, with the place where a person finds it."""

from collections.abc import Callable
from typing import TypeVar

from sip_bench.store.database import Database

Result = TypeVar("Result")

_TEXTS = """
    select format('suite "%%s"', name) as place, json_build_array(input, truth) as content
    from cases join suites on suites.id = suite_id
    union all
    select format('run %%s', run_id), json_build_array(output, transcript, extra, error) from trials
    union all
    select format('run %%s', id), json_build_array(variant) from runs
    union all
    select format('side-by-side %%s', id), json_build_array(context, messages, answers)
    from side_by_sides
    union all
    select format('prompt "%%s"', name), to_json(text) from prompt_versions
"""


def read_each(db: Database, read: Callable[..., Result]) -> list[Result]:
    """Call `read(place, content)` row by row. The ledger holds only copies, and is left out."""
    return db.records(read, _TEXTS)
