"""The project as it was at a merge base, in a folder of its own."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from sip_bench.core.errors import InputError
from sip_bench.core.project import Entry, TargetEntry
from sip_bench.core.settings import Settings
from sip_bench.processes.pools import find_program

_LENT = (".venv", "venv", "node_modules", ".env", ".env.local")
"""What code needs to run, and git does not hold. The merge base uses today's."""
_FIND_MODULES = """
import importlib.util, json, sys
sys.path[0] = sys.argv[1]
found = {}
for name in json.load(sys.stdin):
    spec = name not in sys.modules and importlib.util.find_spec(name)
    if spec and spec.origin and name not in getattr(sys, "stdlib_module_names", ()):
        found[name] = spec.origin
json.dump(found, sys.stdout)
"""


@dataclass(frozen=True)
class Checkout:
    commit: str
    root: Path
    folder: Path
    """The project's folder within it."""
    todays_root: Path

    def tracked(self, names: Iterable[str]) -> list[str]:
        """Return those of these files in the project's folder that either version has in git."""
        within = self.folder.relative_to(self.root)
        files = {*_tracked(self.root), *_tracked(self.todays_root)}
        return [name for name in names if (within / name).as_posix() in files]


@contextmanager
def merge_base(folder: Path, ref: str) -> Iterator[Checkout]:
    """A clone leaves nothing behind in the repository, as a worktree would after a kill."""
    if (root := _git(folder, "rev-parse", "--show-toplevel")) is None:
        raise InputError(f"{folder} is in no git repository, so it has no merge base with {ref}.")
    known = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if known is None:
        refs = (_git(folder, "for-each-ref", "--format=%(refname:short)") or "").split()
        nearest = get_close_matches(ref, refs, n=1, cutoff=0) or ["origin/main"]
        raise InputError(
            f'git knows no ref "{ref}". Name a branch, a tag or a commit, such as {nearest[0]}. '
            "In CI, fetch the whole history."
        )
    if (commit := _git(folder, "merge-base", known, "HEAD")) is None:
        raise InputError(f"HEAD and {ref} have no commit in common here. Fetch the whole history.")
    with tempfile.TemporaryDirectory(prefix="sip-bench-", ignore_cleanup_errors=True) as scratch:
        clone = Path(scratch).resolve() / "checkout"
        cloned = _git(folder, "clone", "--shared", "--no-checkout", "--", root, str(clone))
        if cloned is None or _git(clone, "checkout", "--detach", commit) is None:
            raise InputError(f"git could not check out the merge base, {commit}, in {scratch}.")
        within = clone / (_git(folder, "rev-parse", "--show-prefix") or "")
        within.mkdir(parents=True, exist_ok=True)
        checkout = Checkout(commit, clone, within, Path(root).resolve())
        for name in set(_LENT) - set(checkout.tracked(_LENT)):
            if (folder / name).exists() and not (within / name).exists():
                with suppress(OSError):  # Windows lets only some users make links.
                    (within / name).symlink_to(folder / name)
        yield checkout


def refuse_outside_code(checkout: Checkout, entry: Entry, settings: Settings) -> None:
    """Refuse code that is meant to be the merge base's, and would be today's.

    An installed package or an absolute path would make a change look like no change.
    """
    arguments = entry.arguments if isinstance(entry, TargetEntry) else []
    todays = {checkout.todays_root / name for name in _tracked(checkout.todays_root)}
    for path in map(Path, arguments):
        if path.is_absolute() and path.resolve() in todays:
            raise InputError(
                f"The merge base's command names {path}, which is today's code. "
                "Write that path relative to the project's folder."
            )
    python = entry.python if entry.function else sys.executable
    if arguments and Path(arguments[0]).name.startswith("python"):
        python = arguments[0]
    sources = [PurePosixPath(name) for name in _tracked(checkout.root) if name.endswith(".py")]
    packages = {file.parent for file in sources if file.name == "__init__.py"}
    needed = {package.name for package in packages if package.parent not in packages}
    if entry.function and any(_module_of(entry) in (f.stem, *f.parts) for f in sources):
        needed.add(_module_of(entry))
    names = needed | {file.stem for file in sources if file.parent not in packages}
    for name, origin in _origins(python, names, checkout, settings).items():
        if not origin.is_relative_to(checkout.root) and (name in needed or origin in todays):
            raise InputError(
                f'The merge base would import "{name}" from {origin}, outside its own checkout, '
                "so both sides would run the same code. Do not install your package: let it be "
                "imported from the project's folder, or through a relative PYTHONPATH such as src."
            )


def _module_of(entry: Entry) -> str:
    return (entry.function or "").partition(":")[0].partition(".")[0]


def _origins(
    python: str, names: set[str], checkout: Checkout, settings: Settings
) -> dict[str, Path]:
    """Ask the code's own interpreter where it would find these modules, importing none."""
    asked = [name for name in names if name.isidentifier()]
    try:
        found = subprocess.run(
            [find_program(python, settings), "-c", _FIND_MODULES, checkout.folder],
            input=json.dumps(asked),
            cwd=checkout.folder,
            env=settings.environment,
            capture_output=True,
            text=True,
            timeout=60,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise InputError(f"{python} cannot be started for the merge base: {error}") from None
    origins = json.loads(found.stdout).items()
    return {name: (checkout.folder / origin).resolve() for name, origin in origins}


def _tracked(root: Path) -> list[str]:
    return (_git(root, "ls-files", "-z") or "").split("\0")


def _git(folder: Path, *arguments: str) -> str | None:
    """Return what git prints, or None if it fails."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8", check=False
        )
    except FileNotFoundError:
        raise InputError("Comparing with a merge base needs git. Install it.") from None
    return done.stdout.strip() if done.returncode == 0 else None
