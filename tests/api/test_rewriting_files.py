import threading
from types import SimpleNamespace

from sip_bench.api import background, experiments
from sip_bench.experiments import report_files
from tests.sums import wait_until


def test_a_label_that_comes_as_a_writing_ends_is_written_too(monkeypatch):
    run, written, start = SimpleNamespace(id="a"), [], background.start
    ending, may_end = threading.Event(), threading.Event()

    def lingering(key, work):
        return start(key, lambda task: (work(task), ending.set(), may_end.wait()))

    monkeypatch.setattr(background, "start", lingering)
    monkeypatch.setattr(report_files, "rewrite", lambda ws, stale: written.append(stale))
    experiments.rewrite_files(None, run)
    ending.wait()
    experiments.rewrite_files(None, run)
    may_end.set()
    assert wait_until(lambda: written == [run, run])
