from pathlib import Path

import pytest

from tests.sums import by_skill, write_sums

EXPERIMENT = '[experiments.sums]\ncases = "sums.csv"\njudge = "number"\n'


@pytest.fixture
def project(db, models):
    """Writes an experiment on sums. The prompt `N.txt` gets N of every ten right."""
    models.answer = by_skill
    for skill in range(11):
        Path(f"{skill}.txt").write_text(f"gets-{skill}")

    def write(candidates, *lines, baseline='{ model = "m", prompt = "3.txt" }', cases=30):
        write_sums(cases)
        body = [*lines, f"baseline = {baseline}", f"candidates = {candidates}"]
        Path("sip-benchmark.toml").write_text(EXPERIMENT + "\n".join(body))

    return write
