"""A suite's judges side by side on the same labels, and where a judge is furthest from people."""

from sip_bench.core.document import Table
from sip_bench.core.money import dollars, total_cost
from sip_bench.core.records import CallRole, Run
from sip_bench.core.text import one_line, trim
from sip_bench.reports.cells import number
from sip_bench.runs.judge_records import CheckedJudge, checked_judges, labelled_answer
from sip_bench.runs.workspace import Workspace
from sip_bench.store import calls
from sip_bench.store.labels import Labelled

_MOST_DISAGREEMENTS = 10
_TEXT_BYTES = 400


def judges_of(ws: Workspace, run: Run) -> list[CheckedJudge]:
    return checked_judges(ws.db, run)


def on_the_same_labels(judges: list[CheckedJudge]) -> list[CheckedJudge]:
    """Keep the answers that all of them scored, since some answers are harder to judge.

    A judge that would leave under half of the first one's answers is left out.
    """
    first, *others = judges
    shared, kept = set(first.answers), [first]
    for other in sorted(others, key=lambda judge: -len(judge.answers)):
        if 2 * len(left := shared & set(other.answers)) >= len(first.answers):
            shared, kept = left, [*kept, other]
    return [
        CheckedJudge(run=judge.run, answers={key: judge.answers[key] for key in sorted(shared)})
        for judge in kept
    ]


def judges_table(ws: Workspace, judges: list[CheckedJudge]) -> Table:
    header = ["Judge", "Rubric", "Labels", "Agrees on pass or fail", "95% interval", "Kappa"]
    rows = [
        [
            judge.run.judge.name,
            trim(one_line(judge.run.judge.rubric or "none"), 120),
            f"{record.labels:,}",
            f"{record.agreement:.0%}",
            "{:.0%} to {:.0%}".format(*record.interval),
            number(record.kappa),
            f"{record.mean_gap:+z.2f}",
            dollars(_cost_per_thousand(ws, judge.run)),
        ]
        for judge in on_the_same_labels(judges)
        if (record := judge.record)
    ]
    return Table("Judges on the same labels", [*header, "Above people by", "Cost per 1,000"], rows)


def disagreements_table(ws: Workspace, judge: CheckedJudge) -> Table:
    """List the worst first. Held-out cases stay unseen."""
    scale, domain, rows = judge.run.judge.scale, ws.domain(judge.run), []

    def gap(each: Labelled) -> float:
        return abs(each.score - each.label.on(scale))

    for each in sorted(filter(gap, judge.answers.values()), key=gap, reverse=True):
        case, trial = labelled_answer(ws.db, each)
        if case.held_out:
            continue
        reasons = [part.reason for part in trial.score.dimensions.values()] if trial.score else []
        texts = case.text, domain.output_text(trial.output), " ".join(reasons), each.label.note
        asked, answer, *why = (trim(text, _TEXT_BYTES) for text in texts)
        rows.append([asked, answer, f"{each.score:.3g}", f"{each.label.on(scale):.3g}", *why])
        if len(rows) == _MOST_DISAGREEMENTS:
            break
    header = ["Case", "Answer", "Judge", "People", "The judge's reason", "Their reason"]
    return Table("The worst disagreements", header, rows)


def _cost_per_thousand(ws: Workspace, run: Run) -> float | None:
    """The model's calls for guards and musts are like those for the goal, so all are averaged."""
    if run.judge.model is None:
        return None if run.judge.external else 0.0
    spent = [
        part
        for part in calls.spend(ws.db, run_id=run.id)
        if part.role is CallRole.JUDGE and part.model == run.judge.model
    ]
    cost = total_cost(part.full_cost_usd for part in spent)
    return 1000 * cost / sum(part.calls for part in spent) if spent and cost is not None else None
