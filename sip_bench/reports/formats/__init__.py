"""The formats that a report is written in."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from sip_bench.core.errors import InputError
from sip_bench.reports.formats import comment, json, junit
from sip_bench.reports.report import Report
from sip_bench.reports.run_document import run_document
from sip_bench.reports.writers import WRITERS


class Format(NamedTuple):
    suffix: str
    pieces: Callable[[Report], Iterable[str]]
    """Gives the text in parts, so that a large report is never in memory whole."""

    def write(self, report: Report) -> str:
        return "".join(self.pieces(report))

    def file_name(self, report: Report) -> str:
        return f"benchmark-{report.run.id}.{self.suffix}"


def _as_document(writer: str, report: Report, *, with_cases: bool = True) -> Iterable[str]:
    return WRITERS[writer].pieces(run_document(report, with_cases=with_cases))


FORMATS = {
    "md": Format("md", partial(_as_document, "md")),
    "html": Format("html", partial(_as_document, "html")),
    "summary": Format("summary.md", partial(_as_document, "md", with_cases=False)),
    "comment": Format("comment.md", lambda report: [comment.write(report)]),
    "json": Format("json", json.pieces),
    "csv": Format("csv", partial(_as_document, "csv")),
    "junit": Format("xml", lambda report: [junit.write(report)]),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f'There is no format "{name}". Choose from {", ".join(FORMATS)}.')
    return FORMATS[name]
