"""Queries on the local versions of prompts, and their labels."""

from sip_bench.core.records import Json
from sip_bench.store.database import Database


def save(db: Database, name: str, text: str) -> int:
    """The number of the version that has this text, which is new unless one had it already."""
    with db.transaction():
        # Two people who save at once must not be given the same number.
        db.query("lock table prompt_versions in share row exclusive mode")
        [saved] = db.query(
            "select version from prompt_versions where name = %(name)s and text = %(text)s",
            name=name,
            text=text,
        ) or db.query(
            """insert into prompt_versions (name, version, text)
               select %(name)s, coalesce(max(version), 0) + 1, %(text)s
               from prompt_versions where name = %(name)s
               returning version""",
            name=name,
            text=text,
        )
    return int(saved["version"])


def newest_first(db: Database, name: str) -> list[Json]:
    """Each version's name, number, text and labels."""
    return db.query(
        """select name, version, text,
                  array(select label from prompt_labels as labels
                        where (labels.name, labels.version) = (versions.name, versions.version)
                        order by label) as labels
           from prompt_versions as versions where name = %(name)s order by version desc""",
        name=name,
    )


def set_label(db: Database, name: str, version: int, label: str) -> None:
    db.query(
        """insert into prompt_labels (name, label, version)
           values (%(name)s, %(label)s, %(version)s)
           on conflict (name, label) do update set version = excluded.version""",
        name=name,
        label=label,
        version=version,
    )


def remove_label(db: Database, name: str, label: str) -> None:
    db.query(
        "delete from prompt_labels where name = %(name)s and label = %(label)s",
        name=name,
        label=label,
    )


def set_promotion(db: Database, name: str, text: str, suite_id: str | None) -> None:
    """Record the suite in which this text won `production`. None means that a person gave it."""
    with db.transaction():
        db.query("delete from promotions where name = %(name)s", name=name)
        if suite_id:
            db.insert("promotions", [{"name": name, "text": text, "suite_id": suite_id}])


def promoted_elsewhere(db: Database, name: str, suite_id: str) -> str | None:
    """Return the text of this prompt that another suite has promoted, if any."""
    statement = "select text from promotions where name = %(name)s and suite_id <> %(suite)s"
    rows = db.query(statement, name=name, suite=suite_id)
    return str(rows[0]["text"]) if rows else None
