"""Finding the cases that share their luck, where a file does not say so."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sip_bench.core.json_values import as_text
from sip_bench.core.records import Case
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
    certain = {case.id: list(_certain_links(case)) for case in cases}
    passages = {case.id: [*certain[case.id], *_passages(case)] for case in cases}
    clusters = linked(passages)
    if len(set(clusters.values())) < FEWEST_UNITS:
        clusters = linked(certain)
    sizes = Counter(clusters.values())

    def named(case: Case) -> Case:
        if sizes[clusters[case.id]] == 1:
            return case
        return case.model_copy(update={"cluster": clusters[case.id].partition(":")[2]})

    return list(map(named, cases))


def _certain_links(case: Case) -> Iterator[str]:
    """Each key starts with a digit, so that the most telling one names the cluster."""
    if case.cluster:
        yield f"1:{case.cluster}"
    variables = case.input.get("variables", {})
    for header, value in (variables | case.truth.get("withheld", {})).items():
        if name_key(header).removeprefix("__metadata") in CONVERSATION_IDS and _plain(value):
            yield f"2:conversation {fingerprint(_plain(value))[:12]}"
    context = {
        key: _plain(value)
        for header, value in variables.items()
        if ROLES.role_of(header) not in LABELS
        and (key := name_key(header)) not in (*_BOOKKEEPING, *CONVERSATION_IDS)
    }
    messages = case.question.messages if case.input.get("messages") else []
    said = [message.model_dump() for message in messages]
    yield f"4:copies {fingerprint(_plain(case.text), _plain(said), context)[:12]}"


def _passages(case: Case) -> Iterator[str]:
    for header, value in case.input.get("variables", {}).items():
        if name_key(header) in _PASSAGES and len(text := _plain(value)) >= _SHORTEST_PASSAGE:
            yield f"3:passage {fingerprint(text)[:12]}"


def _plain(value: object) -> str:
    return "" if value is None else one_line(as_text(value)).casefold()
