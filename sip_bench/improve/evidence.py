"""What a model is shown of how a case went."""

from sip_bench.core.records import Json, Trial
from sip_bench.core.text import trim
from sip_bench.reports.answers import reasons
from sip_bench.suites.domain import Domain
from sip_bench.verdicts.results import Results


def worst_trial(results: Results, case_id: str) -> Trial:
    """Return the case's worst repeat. An unscored one says least, and so is chosen last."""

    def rank(trial: Trial) -> tuple[bool, bool, float]:
        points = trial.points(results.scale)
        return points is None, not results.broken_musts(trial), points or 0

    return min(results.by_case[case_id], key=rank)


def evidence(domain: Domain, results: Results, case_id: str, most_bytes: int) -> Json:
    """Return the case's texts by name, each cut to `most_bytes`."""
    case, trial = results.cases[case_id], worst_trial(results, case_id)
    texts = {
        "input": case.text,
        "expected": domain.truth_text(case),
        "answer": domain.output_text(trial.output),
        "judged": reasons(trial),
    }
    return {name: trim(text, most_bytes) for name, text in texts.items() if text}
