"""The formats that a report is written in."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, Protocol

from sip_bench.core.document import Document
from sip_bench.core.errors import InputError
from sip_bench.reports.formats import comment, json, junit
from sip_bench.reports.report import Report
from sip_bench.reports.run_document import run_document
from sip_bench.reports.writers import WRITERS


class SeveralRuns(Protocol):
    """An experiment's outcome, or a ranking."""

    @property
    def leader(self) -> Report: ...
    def document(self, *, with_cases: bool = True) -> Document: ...
    def comment(self) -> str: ...
    def as_json(self) -> Iterable[str]: ...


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


def pieces_of_several(whole: SeveralRuns, name: str) -> Iterable[str]:
    """JUnit holds one candidate, so it gets the best."""
    match name:
        case "summary":
            return WRITERS["md"].pieces(whole.document(with_cases=False))
        case "md" | "html" | "csv":
            return WRITERS[name].pieces(whole.document())
        case "comment":
            return [whole.comment()]
        case "json":
            return whole.as_json()
    return format_named(name).pieces(whole.leader)
