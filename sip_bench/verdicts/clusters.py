"""Which cases share their luck, and so count as one."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sip_bench.core.records import CaseSummary, Variant
from sip_bench.core.text import fingerprint, one_line
from sip_bench.stats.linking import linked


def clusters_of(cases: Iterable[CaseSummary], *variants: Variant) -> dict[str, str]:
    """Give the cluster of each case that is in one. Copies are in one, whatever a file says.

    Of two cases with one id, the later counts, but takes the other's cluster if it has none.
    """
    by_category = any(variant.agent and variant.agent.clusters_by_category for variant in variants)
    declared, copies = {}, {}
    for case in cases:
        if cluster := case.category if by_category else case.cluster:
            declared[case.id] = cluster
        if case.input_hash or case.text:
            copies[case.id] = case.input_hash or f"{one_line(case.text).casefold()} {case.truth}"
    sizes = Counter(copies.values())
    keys = defaultdict(list, {case: [cluster] for case, cluster in declared.items()})
    for case_id, content in copies.items():
        if sizes[content] > 1:
            keys[case_id].append(f"copies of {fingerprint(content)[:12]}")
    return linked(keys)
