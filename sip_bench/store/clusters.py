"""Queries on the suites that were stored before their cases' clusters were looked for."""

from collections.abc import Sequence

from sip_bench.core.records import Case, Suite
from sip_bench.store.database import Database


def lacking(db: Database) -> list[Suite]:
    statement = "select * from suites join suite_versions on suite_id = id where lacks_clusters"
    return db.records(Suite, statement)


def fill_in(db: Database, suite: Suite, cases: Sequence[Case]) -> None:
    db.query(
        """with filled as (
               update cases set cluster = new.cluster
               from unnest(%(ids)s::text[], %(clusters)s::text[]) as new (id, cluster)
               where (suite_id, version, cases.id) = (%(suite)s, %(version)s, new.id)
           ) update suite_versions set lacks_clusters = false
           where (suite_id, version) = (%(suite)s, %(version)s)""",
        suite=suite.id,
        version=suite.version,
        ids=[case.id for case in cases],
        clusters=[case.cluster for case in cases],
    )
