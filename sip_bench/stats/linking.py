"""Joining cases into clusters by what they share."""

from collections.abc import Iterable, Mapping


def linked(keys: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Name each case's cluster by the least of its keys. Cases with a key in common are in one.

    A case with no key is left out.
    """
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while (parent := parents.setdefault(key, key)) != key:
            parents[key] = parents[parent]
            key = parent
        return key

    listed = {case: list(own) for case, own in keys.items()}
    for own in listed.values():
        roots = {root(key) for key in own}
        if roots:
            parents.update(dict.fromkeys(roots, min(roots)))
    return {case: root(own[0]) for case, own in listed.items() if own}
