"""`side-by-side`: one message to many models."""

import os.path
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sip_bench import api
from sip_bench.cli.judging_flags import MaxCost
from sip_bench.cli.terminal import AsJson, Verbose, approve, say, show, show_json, watched
from sip_bench.cli.variant_flags import MaxSteps
from sip_bench.core.errors import InputError, Stopped
from sip_bench.core.records import Prompt
from sip_bench.reports.writers import write

if TYPE_CHECKING:
    from sip_bench.runs.workspace import Workspace

commands = typer.Typer()


@commands.command("side-by-side")
def side_by_side(
    message: Annotated[str, typer.Option(help="What a user would send.")],
    models: Annotated[
        str, typer.Option(help="Names with commas between, or a file with one on each line.")
    ],
    prompt: Annotated[str, typer.Option(help="A template's name, or a file.")] = "coaching_general",
    phone: Annotated[
        str, typer.Option(help="Whose context to fetch from CONTEXT_POSTGRES_URL.")
    ] = "",
    sample_context: Annotated[
        Path | None, typer.Option(help="A JSON file to use in place of the sample context.")
    ] = None,
    temperature: float = 0.7,
    tools: Annotated[Path | None, typer.Option(help="A JSON file of tools to offer.")] = None,
    max_steps: MaxSteps = None,
    sequential: Annotated[
        bool, typer.Option("--sequential", help="One model at a time, for tight rate limits.")
    ] = False,
    format_: Annotated[Literal["md", "csv", "html"], typer.Option("--format")] = "md",
    with_context: Annotated[
        bool, typer.Option("--with-context", help="Print a real user's context too.")
    ] = False,
    max_cost: MaxCost = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Send one message to many models, and compare their answers, speed and cost."""
    from sip_bench.side_by_side import context, drafts, exports
    from sip_bench.side_by_side import models as model_lists
    from sip_bench.side_by_side.phone import Phone
    from sip_bench.tables.files import File
    from sip_bench.targets.tool_definitions import read_tools

    calls = api.side_by_side
    number, names = Phone(phone), _models(models)
    with api.workspace.opened() as ws:
        template = _prompt(ws, prompt)
        user = context.for_prompt(ws.settings, number, template)
        if sample_context:
            user = context.with_sample(user, File.read(sample_context).text())
        draft = drafts.draft(
            ws.settings,
            message=message,
            models=names,
            prompt=template,
            context=user,
            phone=number,
            temperature=temperature,
            sequential=sequential,
            tools=read_tools(File.read(tools).text(), tools.name) if tools else [],
            max_steps=max_steps,
        )
        for note in [
            user.note,
            *(w for name in names for w in model_lists.overflow(name, draft.messages, ws.settings)),
        ]:
            say(note)
        say(model_lists.price_in_words(names, draft.messages, ws.settings))
        approve(model_lists.estimate(names, draft.messages, ws.settings).cost_usd, max_cost)
        with watched(verbose=verbose) as (progress, stop_event):
            answered = calls.send(ws, draft, number, progress, stop_event, max_cost)
    if as_json:
        show_json(exports.as_json(answered, with_context=with_context))
    else:
        show(write(exports.document(answered, with_context=with_context), format_))
    if stop_event.is_set():
        raise Stopped("Interrupted, with the answers so far stored. Send it again for the rest.")
    if not answered.good_answers:
        raise Stopped("No model answered. Mend the cause that each one gives, and send it again.")


def _models(given: str) -> list[str]:
    from sip_bench.side_by_side.models import read_models
    from sip_bench.tables.files import File

    return read_models(File.read(given).text() if _names_a_file(given) else given)


def _prompt(ws: "Workspace", given: str) -> Prompt:
    from sip_bench.prompts.catalogue import SIDE_BY_SIDE
    from sip_bench.tables.files import File

    names = SIDE_BY_SIDE
    if given in names:
        return ws.prompts.resolve([given])[given]
    if not _names_a_file(given):
        raise InputError(f'--prompt "{given}" is no file, nor one of {", ".join(names)}.')
    file = File.read(given)
    return Prompt(name=file.name, text=file.text(), source="file")


def _names_a_file(given: str) -> bool:
    # Path.is_file raises for a list of models that is longer than a file's name may be.
    return given.endswith(".txt") or os.path.isfile(given)  # noqa: PTH113
