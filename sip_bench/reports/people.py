"""What people's labels say of a verdict and of its judge."""

from sip_bench.core.records import JudgeRecord, Run
from sip_bench.core.text import count
from sip_bench.reports.sentence import difference
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.results import Results
from sip_bench.verdicts.samples import Sampling


def beside_the_verdict(results: Results, comparison: Comparison | None) -> list[str]:
    """Say whose scale the verdict is on, and how far its judge can be trusted."""
    lines = []
    if comparison and comparison.corrected:
        pairs = count(comparison.corrected.labels, "pair")
        lines.append(
            f"This verdict rests on people's labels of {pairs} of answers. "
            f"The judge alone found {difference(comparison.by_judge)}."
        )
    run, record = results.run, results.judge_record
    if record or (comparison and run.judge.model):
        sides = [comparison.baseline.run, run] if comparison else [run]
        lines.append(" ".join(filter(None, [judges_record(run, record), _own_answers(sides)])))
    return lines


def sample_notes(comparison: Comparison | None) -> list[str]:
    """Say what a sample's labels that do not count yet, or no longer count, are waiting for."""
    sampling = comparison and comparison.pairing.sampling
    if not (sampling and sampling.marked):
        return []
    look, notes = sampling.look, []
    if look is None or look.skipped or len(look.labelled) < len(sampling.labelled):
        notes.append(progress(sampling))
    if changed := sampling.relabelled:
        notes.append(
            f"{count(changed, 'label')} changed after the verdict was tested on them. "
            "That can take a win away, but cannot give one."
        )
    return notes


def judges_record(run: Run, record: JudgeRecord | None) -> str:
    if record is None:
        return f"Nobody has checked the judge, {run.judge.name}, against people's labels yet."
    low, high = record.interval
    return (
        f"The judge, {run.judge.name}, agrees with people on pass or fail in "
        f"{record.agreement:.0%} of {count(record.labels, 'label')} "
        f"(95% interval {low:.0%} to {high:.0%})."
    )


def progress(sampling: Sampling) -> str:
    """Say how much of a sample is labelled, and what that is worth."""
    done, look = len(sampling.labelled), sampling.look
    said = f"People have labelled {done:,} of {count(len(sampling.order), 'pair')} of answers."
    if look and not look.random:
        return (
            f"{said} They skipped {len(look.skipped):,}, so the sample is no longer random and "
            "corrects nothing. Label those that were skipped."
        )
    if look and look.skipped:
        said += f" The {len(look.skipped):,} that they skipped count against the candidate."
    if upcoming := sampling.next_look:
        said += f" The verdict is next tested at {upcoming:,}."
    return said


def _own_answers(sides: list[Run]) -> str | None:
    judge = sides[-1].judge.model
    models = {_bare(run.variant.model) for run in sides if run.variant.model}
    if judge and _bare(judge) in models:
        return "It is also a model under test, and judges tend to favour their own answers."
    return None


def _bare(model: str) -> str:
    """One model has the same last name at every provider."""
    return model.rpartition("/")[2].casefold()
