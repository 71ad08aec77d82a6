"""What `evaluate` gives back."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sip_bench.core.document import Bullets, Lead, Paragraph
from sip_bench.core.errors import InputError
from sip_bench.reports import choice, tables, wording, writers
from sip_bench.reports.experiment import ExperimentReport
from sip_bench.reports.formats import format_named, pieces_of_several
from sip_bench.reports.ranking import Ranking
from sip_bench.reports.report import Report
from sip_bench.verdicts import gates

if TYPE_CHECKING:
    import pandas


class Evaluation:
    """A run that has ended, with its verdict. It holds all that it shows."""

    def __init__(self, report: Report, safeguards: Mapping[str, Any] = {}) -> None:
        self._report = report
        self.run_id, self.label = report.run.id, report.run.label
        self.verdict = report.verdict and report.verdict.value
        self.reason = wording.headline(report)
        self.mean = report.summary.mean
        self.answer = report.section.answer
        self.blocked_by = report.comparison.decision.blocked_by if report.comparison else []
        self.cautions = wording.cautions(report.comparison) if report.comparison else {}
        self.safeguards = dict(safeguards)
        """The guards and musts that it was given, which a run against it inherits."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each trial."""
        import pandas

        results = self._report.results
        return pandas.DataFrame(
            {
                "case_id": case.id,
                "repeat": trial.repeat + 1,
                "category": case.category,
                "input": case.text,
                "outcome": str(trial.outcome),
                **{name: results.points(trial, name) for name in results.roles},
                **trial.model_dump(include={"output", "error", "extra", "cost_usd", "latency_ms"}),
            }
            for case in results.cases.values()
            for trial in results.by_case.get(case.id, [])
        )

    def report(self, format: str = "md") -> str:
        """In any format that `sip-benchmark report` takes."""
        return format_named(format).write(self._report)

    def check(self, gate: str = "verdict") -> None:
        """Raise an `AssertionError` where the command line would not exit with 0."""
        __tracebackhide__ = True  # pytest then shows the test's own line
        if gate not in gates.GATES:
            raise InputError(f'There is no gate "{gate}". Choose from {", ".join(gates.GATES)}.')
        if why := self._gate_failure(gate):
            raise AssertionError(f"{why} {self.reason}")

    def _gate_failure(self, gate: str) -> str | None:
        return self._report.gate_failure(gate)

    def __repr__(self) -> str:
        return wording.in_brief(self._report)

    def _repr_html_(self) -> str:
        said = map(Paragraph, wording.in_brief(self._report, cautioned=False).splitlines())
        caveats = Bullets(wording.caveats(self._report))
        return writers.html_fragment(*said, caveats, tables.statistics(self._report)[0])


class ExperimentResult(Evaluation):
    """Several candidates' runs. Its verdict, mean and run are the winner's, else the best's."""

    def __init__(self, whole: ExperimentReport, safeguards: Mapping[str, Any] = {}) -> None:
        super().__init__(whole.leader, safeguards)
        self._whole = whole
        self.experiment_id, self.reason = whole.experiment.id, whole.reason
        self.winner = whole.winner.run.label if whole.winner else None
        self.baseline = Evaluation(whole.baseline, safeguards) if whole.baseline else None
        self.candidates = [Evaluation(report, safeguards) for report in whole.candidates]
        self.cost_usd = whole.job.cost_usd

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each trial of each candidate."""
        import pandas

        frames = (each.to_pandas().assign(label=each.label) for each in self.candidates)
        return pandas.concat(frames, ignore_index=True)

    def report(self, format: str = "md") -> str:
        """Write the whole experiment. JUnit holds only the best candidate."""
        return "".join(pieces_of_several(self._whole, format))

    def _gate_failure(self, gate: str) -> str | None:
        return self._whole.gate_failure(gate)

    def __repr__(self) -> str:
        return self._whole.in_brief()

    def _repr_html_(self) -> str:
        return writers.html_fragment(Lead(self.reason), self._whole.table())


class ModelChoice(Evaluation):
    """Several models' runs. Its verdict, mean and run are the chosen model's, else the best's."""

    def __init__(self, ranking: Ranking, safeguards: Mapping[str, Any] = {}) -> None:
        super().__init__(ranking.leader, safeguards)
        self._ranking = ranking
        self.runs = [Evaluation(report, safeguards) for report in ranking.reports]
        fields = choice.fields(ranking.choice)
        self.choice: str | None = fields["choice"]
        self.reason, self.ranking = fields["reason"], fields["ranking"]

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each trial of each model."""
        import pandas

        frames = (run.to_pandas().assign(model=run._report.run.variant.model) for run in self.runs)
        return pandas.concat(frames, ignore_index=True)

    def report(self, format: str = "md") -> str:
        """Write the ranking. CSV and JUnit hold only the chosen model."""
        if format == "csv":
            return super().report(format)
        return "".join(pieces_of_several(self._ranking, format))

    def _gate_failure(self, gate: str) -> str | None:
        if any(report.results.incomplete for report in self._ranking.reports):
            return "Not every model's run has finished."
        return self._ranking.gate_failure(gate)

    def __repr__(self) -> str:
        return self._ranking.in_brief()

    def _repr_html_(self) -> str:
        return writers.html_fragment(Lead(self.reason), choice.table(self._ranking.choice))


def result_of(whole: ExperimentReport, safeguards: Mapping[str, Any] = {}) -> Evaluation:
    if whole.ranking:
        return ModelChoice(whole.ranking, safeguards)
    return ExperimentResult(whole, safeguards)
