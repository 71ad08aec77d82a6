"""`quick-test` and `rate`: whether a predictor works on a channel, and how it rates new ideas."""

from typing import Annotated, Literal

import typer

from sip_bench import api
from sip_bench.cli.judging_flags import MaxCost
from sip_bench.cli.sources import ColumnChoices, Encoding, channel_sources, chosen_columns
from sip_bench.cli.terminal import AsJson, Verbose, approve, say, show, show_json, watched
from sip_bench.core.errors import Stopped
from sip_bench.core.stopping import stoppable
from sip_bench.reports.writers import write

commands = typer.Typer()

Source = Annotated[str, typer.Option(help="An id, a URL, an @handle or a file's path.")]
Model = Annotated[
    str | None,
    typer.Option(
        help="The idea agent's model; `none` for the free title baseline. "
        "Default: the default model, if there is a key."
    ),
]
Tiers = Annotated[
    Literal["relative", "raw"],
    typer.Option(help="Rank by views relative to nearby uploads, or by plain views."),
]


@commands.command("quick-test")
def quick_test(
    channel: Source,
    model: Model = None,
    cases_per_tier: Annotated[
        int | None,
        typer.Option(min=1, help="Hits, and as many flops. Default: 15, or 50 with no model."),
    ] = None,
    tiers: Tiers = "relative",
    column: ColumnChoices = None,
    encoding: Encoding = None,
    max_cost: MaxCost = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Test whether a predictor tells a channel's hits from its flops."""
    from sip_bench.reports import wording
    from sip_bench.reports.formats import FORMATS
    from sip_bench.youtube.quick_test import expected_cases, expected_cost, forecast
    from sip_bench.youtube.quick_test import quick_test as run_quick_test

    youtube, sources = api.youtube, channel_sources(channel, chosen_columns(column or []), encoding)
    with api.workspace.opened() as ws:
        recipe = youtube.quick_recipe(
            sources, youtube.chosen_model(ws, model), tiers, cases_per_tier
        )
        cases = expected_cases(sources, recipe.cases_per_tier, tiers)
        say(forecast(ws.settings, recipe.model, cases))
        approve(expected_cost(ws.settings, recipe.model, cases).cost_usd, max_cost)
        with watched(verbose=verbose) as (progress, stop_event):
            run = run_quick_test(ws, sources, recipe, progress, stop_event, max_cost)
        report = api.reports.report(ws, run.id)
    if as_json:
        print(FORMATS["json"].write(report), end="", flush=True)
    found = "\n".join([report.answer, *report.findings]) if report.answer else None
    (say if as_json else show)(found or wording.in_brief(report))
    if found and (job := report.results.job) and job.calls:
        say(job.bill)
    if report.results.incomplete or not report.results.counts.scored:
        raise Stopped(f"There is no answer yet. To go on: sip-benchmark resume --run-id {run.id}")
    say(f"The whole report: sip-benchmark report --run-id {run.id}")


@commands.command()
def rate(
    channel: Source,
    idea: Annotated[list[str], typer.Option(help="A working title; may be given up to 20 times.")],
    model: Model = None,
    track_cases: Annotated[
        int | None,
        typer.Option(
            help="Videos to measure its track record on. Default: 40, or 100 with no model."
        ),
    ] = None,
    tiers: Tiers = "relative",
    column: ColumnChoices = None,
    encoding: Encoding = None,
    max_cost: MaxCost = None,
    format_: Annotated[Literal["md", "csv", "html"], typer.Option("--format")] = "md",
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Rank new ideas for a channel, beside the predictor's track record on it."""
    from sip_bench.youtube.rating import formats, rater
    from sip_bench.youtube.rating.plan import checked_ideas, plan_rating

    youtube = api.youtube
    ideas, sources = (
        checked_ideas(idea),
        channel_sources(channel, chosen_columns(column or []), encoding),
    )
    with api.workspace.opened() as ws:
        with watched(verbose=verbose) as (bars, stop_event):
            found = youtube.one_channel(ws, sources, stoppable(bars, stop_event))
        plan = plan_rating(
            ws,
            found,
            ideas,
            model=youtube.chosen_model(ws, model),
            tiers=tiers,
            track_cases=track_cases,
        )
        say(str(plan.estimate))
        approve(plan.estimate.cost_usd, max_cost)
        with watched(verbose=verbose) as (bars, stop_event):
            rating = rater.rate(ws, plan, bars, stop_event, max_cost)
    if as_json:
        show_json(formats.as_json(rating))
    else:
        show(write(formats.document(rating), format_))
    if rating.warning and (as_json or format_ == "csv"):
        say(f"Warning: {rating.warning}")
    if errors := [idea.error for idea in rating.ideas if idea.error]:
        raise Stopped(f"{len(errors)} of {len(ideas)} ideas were not rated. The first: {errors[0]}")
