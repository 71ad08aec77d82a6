"""Finding the cases that share their luck, where a file does not say so."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Case, Question
from sip_bench.core.text import fingerprint, one_line
from sip_bench.stats.linking import linked
from sip_bench.stats.power import FEWEST_UNITS
from sip_bench.suites.case_columns import LABELS, ROLES
from sip_bench.tables.columns import name_key

CONVERSATION_IDS = ("conversationid", "sessionid", "threadid", "chatid", "dialogueid", "dialogid")
_PASSAGES = ("context", "passage", "article", "story", "paragraph", "document")
_BOOKKEEPING = ("row", "index", "timestamp", "createdat", "traceid", "requestid", "messageid")
_SHORTEST_PASSAGE = 30


def with_clusters(cases: Sequence[Case]) -> list[Case]:
    """Join copies, the cases of one conversation and, if six clusters remain, those on one passage.

    A cluster that the file declares is never split, and keeps its name where it can.
    """
    questions = {case.id: Question(**case.input) for case in cases}
    certain = {case.id: list(_certain_links(case, questions[case.id])) for case in cases}
    passages = {case: [*certain[case], *_passages(questions[case])] for case in certain}
    clusters = linked(passages)
    if len(set(clusters.values())) < FEWEST_UNITS:
        clusters = linked(certain)
    sizes = Counter(clusters.values())

    def named(case: Case) -> Case:
        if sizes[clusters[case.id]] == 1:
            return case
        return case.model_copy(update={"cluster": clusters[case.id].partition(":")[2]})

    return list(map(named, cases))


def _certain_links(case: Case, question: Question) -> Iterator[str]:
    """Each key starts with a digit, so that the most telling one names the cluster."""
    if case.cluster:
        yield f"1:{case.cluster}"
    columns = question.variables | case.expectation.withheld
    for header, value in columns.items():
        if name_key(header).removeprefix("__metadata") in CONVERSATION_IDS and _plain(value):
            yield f"2:conversation {fingerprint(_plain(value))[:12]}"
    context = {
        key: _plain(value)
        for header, value in question.variables.items()
        if ROLES.role_of(header) not in LABELS
        and (key := name_key(header)) not in (*_BOOKKEEPING, *CONVERSATION_IDS)
    }
    said = [message.model_dump() for message in question.messages]
    yield f"4:copies {fingerprint(_plain(case.text), _plain(said), context)[:12]}"


def _passages(question: Question) -> Iterator[str]:
    for header, value in question.variables.items():
        if name_key(header) in _PASSAGES and len(text := _plain(value)) >= _SHORTEST_PASSAGE:
            yield f"3:passage {fingerprint(text)[:12]}"


def _plain(value: object) -> str:
    return "" if value is None else one_line(as_text(value)).casefold()
