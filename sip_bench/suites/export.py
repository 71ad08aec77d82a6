"""A suite as a JSON file that a team can keep in git, and the same suite from that file."""

import json
import operator
import re
from collections import Counter
from collections.abc import Mapping

from pydantic import AwareDatetime, Field

from sip_bench.core.errors import InputError
from sip_bench.core.records import Case, Json, Prompt, Record, Suite
from sip_bench.store import suites
from sip_bench.store.database import Database
from sip_bench.suites.case_files import EXPORT_FORMAT
from sip_bench.suites.domain import Domain, valid
from sip_bench.tables.documents import json_documents
from sip_bench.tables.files import File
from sip_bench.tables.limits import LONGEST_ID
from sip_bench.tables.rows import quoted

FORMAT_VERSION = 1
_MARK = re.compile(rf'"format"\s*:\s*"{EXPORT_FORMAT}"')
_TERMINAL_CONTROLS = re.compile("[\x7f-\x9f]")  # those that JSON itself leaves unescaped


class Export(Record):
    """It has no id and no time of writing, so the same suite always gives the same file."""

    name: str
    description: str = ""
    kind: str
    recipe: Json = {}
    notes: list[str] = []
    prompts: dict[str, Prompt] = Field(default={}, exclude_if=operator.not_)
    fetched_at: AwareDatetime | None = None
    cases: list[Case] = Field(min_length=1)


def export_suite(db: Database, suite: Suite) -> str:
    export = Export(**dict(suite), cases=suites.cases(db, suite))
    content: Json = {"format": EXPORT_FORMAT, "format_version": FORMAT_VERSION}
    content |= export.model_dump(mode="json", exclude={"cases": {"__all__": {"input_hash"}}})
    for case in content["cases"]:
        if not case["held_out"]:
            del case["held_out"]  # or every file that a team keeps in git would change
    text = json.dumps(content, indent=1, ensure_ascii=False)
    return _TERMINAL_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def file_name(suite: Suite) -> str:
    return (re.sub(r"\W+", "-", suite.name).strip("-")[:60] or suite.id) + ".suite.json"


def read_export(file: File, domains: Mapping[str, Domain]) -> Export | None:
    """Return the exported suite, or None for any other kind of file."""
    if file.zipped or not _MARK.search(text := file.text()) or text.lstrip()[0] != "{":
        return None
    (_, content), *more = json_documents(file.name, text)
    if more or content.get("format") != EXPORT_FORMAT:
        return None
    if str(version := content.get("format_version")) != str(FORMAT_VERSION):
        raise InputError(
            f"{file.name} has the format version {quoted(version)}, and this release reads "
            f"{FORMAT_VERSION}. Upgrade Sip Bench."
        )
    export: Export = valid(Export, content, file.name)
    if export.kind not in domains:
        raise InputError(f"{file.name} is not valid at kind: it must be {' or '.join(domains)}.")
    ids = Counter(case.id for case in export.cases)
    for number, case in enumerate(export.cases, 1):
        if ids[case.id] > 1 or not 0 < len(case.id) <= LONGEST_ID:
            place = f"Case {number} of {file.name}"
            raise InputError(f"{place} has the id {quoted(case.id)}. Give it a short, unique one.")
    domains[export.kind].check_import(export.recipe, export.cases, file.name)
    return export
