"""Reading a run from a file: our JSON report, another tool's results, or a table of scores."""

import json
from collections.abc import Mapping

from pydantic import ValidationError

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json, Scale
from sip_bench.core.text import storable
from sip_bench.core.validation import problems
from sip_bench.runs.result_files import hazel_runs, inspect_logs, promptfoo_results
from sip_bench.runs.result_files.our_reports import FORMAT_NAME, read_report
from sip_bench.runs.result_files.score_tables import read_scores
from sip_bench.runs.result_files.sheets import Sheet, as_results
from sip_bench.suites.domain import Domain
from sip_bench.tables.files import File
from sip_bench.verdicts.results import Results

TOOL_SCALE = (0, 1)
TABLE_SCALE = (1, 10)


def read_results(
    file: File, domains: Mapping[str, Domain], table_scale: Scale = TABLE_SCALE
) -> Results:
    return only_one(file.name, read_all(file, domains, table_scale=table_scale))


def only_one(name: str, found: list[Results]) -> Results:
    if len(found) > 1:
        raise InputError(
            f"{name} holds {len(found)} variants: {'; '.join(each.name for each in found)}. "
            f"Give it alone to `compare`, or choose one of them there, as in {name}#2."
        )
    return found[0]


def read_all(
    file: File,
    domains: Mapping[str, Domain],
    scale: Scale | None = None,
    *,
    table_scale: Scale = TABLE_SCALE,
    columns: Mapping[str, str] | None = None,
) -> list[Results]:
    """Return each variant's results. `scale` is for a file that does not state its own."""
    try:
        content = _one_object(file)
        if content and content.get("format") == FORMAT_NAME:
            return [read_report(file.name, content, domains)]
        if content is None or columns:
            rows = read_scores(file, columns)
            return [as_results(file, Sheet(file.name, rows), scale or table_scale)]
        return [as_results(file, sheet, scale or TOOL_SCALE) for sheet in _sheets(file, content)]
    except ValidationError as error:
        cause = problems(error)
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        cause = f"its JSON is broken: {error}"
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"a part is missing or misshapen: {error}"
    raise InputError(
        f"{file.name} is not a run ({cause}). Give a JSON report of ours, an Inspect log, "
        "promptfoo's results, a HazelJS run file, or a table with the columns id and score."
    )


def _one_object(file: File) -> Json | None:
    """Return the file's one JSON object, or None for a table or JSON Lines."""
    if file.suffix == ".eval":
        return inspect_logs.unpack(file)
    if file.zipped or file.parquet or not (text := file.text().strip()).startswith("{"):
        return None
    content, end = json.JSONDecoder().raw_decode(text)
    return storable(content) if end == len(text) and file.suffix != ".jsonl" else None


def _sheets(file: File, content: Json) -> list[Sheet]:
    if inspect_logs.is_log(content):
        return [inspect_logs.read_log(file.name, content)]
    if promptfoo_results.is_results(content):
        return promptfoo_results.read_columns(file.name, content)
    return [hazel_runs.read_run(file.name, content)]
