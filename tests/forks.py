"""`sip-benchmark` as a real process, forked from one that has loaded the libraries already.

Loading them takes two seconds, which is longer than most of the commands that the tests start.
"""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock


def launch(*arguments, log=None, environment=None):
    """Start it in a group of its own, as a shell would. It writes to the log, or else to pipes."""
    arguments, environment = list(map(str, arguments)), os.environ | (environment or {})
    # A benchmark measures the start and the memory too.
    if "PYTEST_CURRENT_TEST" in os.environ and sys.platform != "win32":
        return Fork(arguments, log, environment)
    command, output = [sys.executable, "-m", "sip_bench", *arguments], log or subprocess.PIPE
    options = {"env": environment, "text": True, "start_new_session": True}
    return subprocess.Popen(command, stdout=output, stderr=output, **options)


class Fork:
    """It has as much of `Popen` as the tests use."""

    def __init__(self, arguments, log, environment):
        forks = multiprocessing.get_context("forkserver")
        forks.set_forkserver_preload(["tests.preloaded"])
        readers, writers = zip(forks.Pipe(duplex=False), forks.Pipe(duplex=False), strict=True)
        self.stdout, self.stderr = (os.fdopen(os.dup(each.fileno())) for each in readers)
        given = [arguments, environment, writers, log and log.name]
        self._process = forks.Process(target=_become_the_command, args=given)
        # A library installs a package named `tests`, which the forks would find ahead of ours.
        with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1])):
            self._process.start()
        for end in (*readers, *writers):
            end.close()
        self.pid = self._process.pid
        self.kill, self.terminate = self._process.kill, self._process.terminate

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.communicate()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)

    def communicate(self):
        with ThreadPoolExecutor(1) as aside:
            errors = aside.submit(self.stderr.read)
            output = self.stdout.read()
        self.wait()
        return output, errors.result()


def _become_the_command(arguments, environment, pipes, log):
    from sip_bench.cli import main

    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    for stream, pipe in enumerate(pipes, 1):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND) if log else pipe.fileno(), stream)
        pipe.close()
    sys.stdout, sys.stderr = (os.fdopen(stream, "w", 1, closefd=False) for stream in (1, 2))
    sys.argv = ["sip-benchmark", *arguments]
    main()
