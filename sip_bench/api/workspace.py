"""Opening the workspace. Only here are the current folder and the environment read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sip_bench.core.secrecy import own_keys
from sip_bench.core.settings import Settings
from sip_bench.runs.workspace import Workspace
from sip_bench.store import clusters, suites
from sip_bench.store.database import open_database
from sip_bench.suites.clusters import with_clusters
from sip_bench.suites.domain import Domain
from sip_bench.youtube.domain import Channels

DOMAINS = {domain.kind: domain for domain in (Channels(), Domain())}


def load_settings() -> Settings:
    return Settings.load(Path.cwd(), os.environ)


@contextmanager
def opened() -> Iterator[Workspace]:
    settings = load_settings()
    with open_database(settings) as db:
        for suite in clusters.lacking(db):
            clusters.fill_in(db, suite, with_clusters(suites.cases(db, suite)))
        yield Workspace(db, settings, DOMAINS)


def refreshed(ws: Workspace) -> Workspace:
    """With the settings as they are now, for a process that outlives a change to them."""
    settings = load_settings()
    ws.db.keys = own_keys(settings)
    return Workspace(ws.db, settings, ws.domains)
