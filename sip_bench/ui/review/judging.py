"""Asking a model to judge the pairs, and seeing whether it can be trusted to."""

import streamlit as st

from sip_bench.core.document import Details, Table
from sip_bench.core.money import dollars
from sip_bench.core.records.votes import Ruling
from sip_bench.core.text import count, trim
from sip_bench.improve.asking import chosen_model, prompt_named
from sip_bench.llm.providers import default_model
from sip_bench.reports.cells import number
from sip_bench.review import pairwise, standings
from sip_bench.review.contests import Contest, of_all_side_by_sides
from sip_bench.runs.workspace import Workspace
from sip_bench.stats.agreement import FEW_CASES, Agreement
from sip_bench.ui import notices, once, tasks, url
from sip_bench.ui.document import show_blocks
from sip_bench.ui.improve.paying import choose_cap, choose_model, show_price
from sip_bench.ui.review.ranking import show_ranking


def show_judging(ws: Workspace, contest: Contest) -> None:
    judged: pairwise.Judged | None = tasks.outcome()
    if judged and judged.problems:
        notices.warning(
            f"{len(judged.problems):,} of {count(judged.pairs, 'pair')} got no ruling and are "
            f"left out. Ask again to retry them. The first cause: {judged.problems[0]}"
        )
    with notices.problems_shown():
        _offer_judge(ws, contest)
    rulings = standings.rulings_in(ws, contest)
    if judges := list(dict.fromkeys(ruling.judge for ruling in rulings)):
        st.subheader("Whom the judge prefers", anchor=False)
        if (judge := url.read("judge", judges[0])) not in judges:
            notices.note(f"{judge} has given no ruling.")
            return
        if len(judges) > 1:
            url.select("Rulings of", "judge", judges, judges[0])
        _show_rulings(ws, contest, [ruling for ruling in rulings if ruling.judge == judge])


def _offer_judge(ws: Workspace, contest: Contest) -> None:
    usual = ws.settings.get("JUDGE_MODEL") or default_model(ws.settings)
    with (row := st.container(horizontal=True, vertical_alignment="bottom")):
        name = choose_model(ws, "Model that judges", usual, "judge pairs")
        cap = choose_cap("judge pairs")
    st.caption(
        "It reads each pair twice, once in each order, with all that the models were told but "
        "without their names. Asking again pays only for what has changed."
    )
    contests = [contest]
    if not contest.between_runs and st.toggle(
        "Judge every side-by-side, and not only this one", **url.bound("all", False)
    ):
        contests += [each for each in of_all_side_by_sides(ws) if each.id != contest.id]
    judge, prompt = chosen_model(ws, name, None), prompt_named(ws, pairwise.PROMPT)
    show_price(pairwise.estimate(contests, judge, prompt, ws.settings), cap)
    ask = tasks.starter(
        f"{contest.id} {len(contests)} {judge}",
        lambda task: pairwise.judge_pairs(
            ws, contests, judge, prompt, task.progress, task.stop_event, cap
        ),
        judge=judge,
    )
    with row:
        once.button("Ask the judge", ask, type="primary")


def _show_rulings(ws: Workspace, contest: Contest, rulings: list[Ruling]) -> None:
    judge, total = rulings[0].judge, len(rulings)
    torn = sum(not ruling.consistent for ruling in rulings)
    where = "of these two runs" if contest.between_runs else "from all side-by-sides"
    st.text(
        f"{judge} judged {count(total, 'pair')} {where}. "
        f"Cost: {dollars(standings.judging_cost(ws, contest, judge))}."
    )
    notices.note(
        f"It changed its mind when the order changed on {torn:,} of {count(total, 'pair')} "
        f"({torn / total:.0%}). Those count as ties."
    )
    if ranking := standings.ranking(rulings, contest):
        show_ranking(ranking)
    st.subheader("Does it agree with people?", anchor=False)
    if agreement := standings.judge_against_people(rulings, standings.votes_in(ws, contest)):
        _show_agreement(agreement)
    else:
        notices.note("Nobody has voted on a pair that it judged. Vote on some to find out.")
    questions = {pair.match.key: pair.question for pair in contest.pairs}
    rows = [_row(contest, r, questions[r.key]) for r in rulings if r.key in questions]
    if rows:
        header = ["Asked", "First", "Second", "Winner", "In this order", "With the two swapped"]
        show_blocks(Details("Its reasons", [Table("", header, rows)]))


def _show_agreement(found: Agreement) -> None:
    with st.container(horizontal=True):
        st.metric("Pairs behind this", f"{found.cases:,}", border=True)
        st.metric("Agreement", f"{found.share:.0%}", border=True)
        st.metric("Cohen's kappa", number(found.kappa), border=True)
    meaning = f"Here it is {found.strength}."
    if found.kappa is None:
        meaning = "It is undefined while everyone gives one and the same answer."
    st.caption(f"Kappa is agreement beyond luck: 0 is what guessing gives, 1 is perfect. {meaning}")
    if found.cases < FEW_CASES:
        notices.warning(f"With fewer than {FEW_CASES} pairs, these figures can be far off.")


def _row(contest: Contest, ruling: Ruling, question: str) -> list[str]:
    first, second = contest.titles[ruling.first], contest.titles[ruling.second]
    winner = {"first": first, "second": second}.get(ruling.winner, "tie")
    reasons = ruling.in_order.reason, ruling.swapped.reason
    return [trim(question, 200), first, second, winner, *reasons]
