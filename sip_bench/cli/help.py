"""`--help` in sections, with what most people need first."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from typer.core import TyperCommand, TyperGroup

Row = tuple[str, str]

_COMMANDS = {
    "Start here": "init eval quick-test",
    "Decide": "list report confirm promote baseline compare rank",
    "One run at a time": "setup run resume cancel rejudge export delete",
    "Make it better": "explain improve grow labels align",
    "More": "rate side-by-side menu",
    "Upkeep": "doctor worker backup restore",
}
_FLAGS = {
    "Usual": "suite run-id name cases against model prompt target judge max-cost gate",
    "What is tested": "models temperature reasoning-effort seed max-tokens param record tools "
    "max-steps user max-turns without skip-persona-regen",
    "How it is judged": "rubric must guard goal margin allow baseline pass-mark threshold",
    "How it runs": "label sample category repeats concurrency reuse stop-early",
}
_FLAGS_THAT_NEED_NO_SECTIONS = 16


class Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = {name: (name, each.help or "") for name, each in self.commands.items()}
        _write_sections(formatter, rows, _COMMANDS, rest="Other commands")


class Flags(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                # Most flags are read as lists only so that giving one twice can be refused.
                usage = re.sub(r"<list\[(\w+)\]>", r"<\1>", record[0])
                rows[parameter.opts[0].removeprefix("--")] = (usage, record[1])
        if len(rows) <= _FLAGS_THAT_NEED_NO_SECTIONS:
            _write_sections(formatter, rows, {}, rest="Options")
        elif "judge" in rows:
            _write_sections(formatter, rows, _FLAGS, rest="Other options")
        else:
            _write_sections(formatter, rows, {"Usual": "name cases holdout"}, rest="Other options")


def _write_sections(
    formatter: Any, rows: Mapping[str, Row], sections: Mapping[str, str], *, rest: str
) -> None:
    left = dict(rows)
    for title, names in sections.items():
        _write(formatter, title, [left.pop(name) for name in names.split() if name in left])
    _write(formatter, rest, list(left.values()))


def _write(formatter: Any, title: str, rows: Sequence[Row]) -> None:
    if rows:
        with formatter.section(title):
            formatter.write_dl(rows)
