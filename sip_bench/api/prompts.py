"""Editing prompts. The library itself is `Workspace.prompts`."""

from sip_bench.runs.workspace import Workspace
from sip_bench.store import prompts


def remove_label(ws: Workspace, name: str, label: str) -> None:
    prompts.remove_label(ws.db, name, label)
