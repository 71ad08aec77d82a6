"""For CI servers: a test for the verdict, and one for each guard, must and case."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sip_bench.core.records.metrics import FAILURES
from sip_bench.core.text import printable
from sip_bench.privacy.masking import masked
from sip_bench.reports import answers, wording
from sip_bench.reports.report import Report
from sip_bench.stats.guards import State
from sip_bench.verdicts.comparison import Comparison
from sip_bench.verdicts.gates import FAILING_VERDICTS


def write(report: Report) -> str:
    results = report.results
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=printable(results.suite.name))
    verdict = _test(suite, "verdict", "verdict")
    said = printable(f"{report.verdict or 'No verdict'}: {wording.headline(report)}")
    if report.verdict in FAILING_VERDICTS:
        SubElement(verdict, "failure", message=said)
    cautions = wording.cautions(report.comparison).values() if report.comparison else []
    lines = [said, *(printable(f"Caution: {text}") for text in cautions)]
    SubElement(verdict, "system-out").text = "\n".join(lines)
    if report.comparison:
        _add_scorecard(suite, report.comparison)

    failures = _failures(report)
    for case_id, trials in results.by_case.items():
        test = _test(suite, results.cases[case_id].category or "cases", case_id)
        if results.scores[case_id] is None:
            SubElement(test, "skipped", message=printable(masked(trials[0].error or "No score.")))
        elif case_id in failures:
            details = (
                f"{report.domain.output_text(t.output)}\n\n{answers.reasons(t)}" for t in trials
            )
            failure = SubElement(test, "failure", message=failures[case_id])
            failure.text = printable(masked("\n\n".join(details)))

    for name, path in (("tests", "*"), ("failures", "*/failure"), ("skipped", "*/skipped")):
        suite.set(name, str(len(suite.findall(path))))
    suite.set("errors", "0")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_scorecard(suite: Element, comparison: Comparison) -> None:
    """Failures and categories are tests only where they block, since nobody asked for them."""
    blocks = {o.name: o.reason for o in comparison.objections if comparison.decision.blocked_by}
    asked = {name: line for name, line in comparison.safeguards.items() if name != FAILURES}
    for name in asked | blocks:
        test = _test(suite, "scorecard", name)
        if name in blocks:
            SubElement(test, "failure", message=printable(f"Blocked, because {blocks[name]}."))
        elif asked[name].finding.state is State.UNCHECKED:
            SubElement(test, "skipped", message="It could not be checked.")
        else:
            SubElement(test, "system-out").text = asked[name].finding.state


def _test(suite: Element, group: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=printable(group), name=printable(name))


def _failures(report: Report) -> dict[str, str]:
    """Against a baseline a case fails by regressing; by itself, by missing the pass mark."""
    if report.comparison:
        return {
            drop["id"]: f"Fell from {drop['baselineScore']:g} to {drop['candidateScore']:g}."
            for drop in report.comparison.moved[0]
        } | {
            case: printable(f"Newly fails {', '.join(names)}.")
            for case, names in report.comparison.broken_musts.items()
        }
    return {
        case_id: f"Scored {score:g}, under the pass mark."
        for case_id, score in report.results.scores.items()
        if score is not None and score < report.run.pass_score
    }
