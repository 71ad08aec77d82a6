"""Times whole processes beside Inspect, against a local model server. Each is a median of three.

python -m tests.benchmarks.speed [ROW ...]

With SIP_BENCH_EARLIER set to another release's `sip-benchmark` or to its source folder, that is
timed in turn with ours.
Inspect is installed into a scratch folder with uv. The embedded database, with fsync on, is
started and stopped by each timed process.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from sip_bench.store.embedded import embedded_server
from tests.benchmarks.timing_server import timing_server
from tests.sums import wait_until, write_sums

OURS = str(Path(sys.executable).with_name("sip-benchmark"))
TURNS = 3
EARLIER = os.environ.get("SIP_BENCH_EARLIER")
LAUNCHER = """#!{python}
import sys
sys.path.insert(0, {folder!r})
from sip_bench.cli import main
main()
"""
UV = shutil.which("uv") or str(Path(__file__).parents[2] / ".uv" / "bin" / "uv")
INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, csv_dataset
from inspect_ai.scorer import model_graded_qa

@task
def sums():
    cases = csv_dataset("sums.csv", FieldSpec(input="question", target="expected"))
    return Task(dataset=cases, scorer=model_graded_qa())
"""


class Timed(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    calling: float
    """From the first call's start to the last one's end."""

    def against(self, ideal):
        return (
            f"{self.seconds:.2f} s, {self.seconds / ideal:.2f} × ideal; first call to last "
            f"{self.calling / ideal:.2f} ×; CPU {self.cpu:.1f} s"
        )


class Bench:
    def __init__(self, control):
        self.control = control

    def timed(self, command, *, delay=0.2, limit=0, calls=0):
        self.control(delay=delay, limit=limit)
        with Path("out").open("w") as out, Path("err").open("w") as err:
            started = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        process.returncode, seen = status, self.control()
        assert (status, seen["accepted"]) == (0, calls), (seen, Path("err").read_text()[-2000:])
        calling = seen["last"] - seen["first"] if calls else 0
        return Timed(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, calling)

    def once(self, program, source, cases, calls_each, *flags, **server):
        """On a new suite each time, so that no run has a baseline, as Inspect's have none."""
        os.environ["SIP_BENCH_HOME"] = str(home_of(program))
        suite = call("setup", "--name", f"timed {time.time()}", *source, program=program)[
            "benchmark_id"
        ]
        command = [program, "run", "--benchmark-id", suite, "--json", *flags]
        timed = self.timed(command, calls=cases * calls_each, **server)
        assert json.loads(Path("out").read_text())["counts"]["scored"] == cases
        return timed

    def sums(self, cases, program=OURS, **server):
        source = ["--cases", write_sums(cases)]
        return self.once(program, source, cases, 2, "--concurrency", 64, **server)

    def beside_earlier(self, title, ideal, **server):
        turns = [[self.sums(1000, each, **server) for each in programs()] for _ in range(TURNS)]
        *earlier, ours = map(middle_of, zip(*turns, strict=True))
        yield f"{title}: {ours.against(ideal)}"
        for other in earlier:
            yield f"  the earlier release: {other.against(ideal)}"
            yield f"  ours takes {ours.seconds / other.seconds:.2f} of its time"
            yield f"  and {ours.cpu / other.cpu:.2f} of its CPU"

    def inspect(self, **server):
        Path("task.py").write_text(INSPECT_TASK)
        write_sums(1000)
        command = [installed_inspect(), "eval", "task.py", "--model", "openai-api/local/model"]
        flags = ["--max-connections", 64, "--max-samples", 128, "--display", "none"]
        return middle(lambda: self.timed([*command, *flags], calls=2000, **server))

    def open(self):
        yield from self.beside_earlier("1,000 cases", 6.25)

    def capped(self):
        """A cap that was given has every call set its money aside in the database."""
        source, flags = ["--cases", write_sums(1000)], ["--concurrency", 64, "--max-cost", 50]
        for program in programs():
            timed = middle(lambda program=program: self.once(program, source, 1000, 2, *flags))
            whose = "1,000 cases under a cap" if program == OURS else "The earlier release, capped"
            yield f"{whose}: {timed.against(6.25)}"

    def open_inspect(self):
        yield f"Inspect, 1,000 cases: {self.inspect().against(6.25)}"

    def limited(self):
        yield from self.beside_earlier("429 above 16", 25, limit=16)

    def limited_inspect(self):
        yield f"Inspect, 429 above 16: {self.inspect(limit=16).against(25)}"

    def agent(self):
        from sip_bench.youtube.sources.sample import sample_channel

        videos = [video.model_dump(mode="json") for video in sample_channel().videos]
        fields = ("id", "title", "published_at", "views")
        Path("channel.json").write_text(json.dumps([{f: v[f] for f in fields} for v in videos]))
        source = ["--channels", "channel.json", "--cases-per-tier", "15", "--model", "none"]
        ours = middle(lambda: self.once(OURS, source, 30, 6, delay=2))
        yield f"Idea agent, 30 cases: {ours.seconds:.2f} s, {ours.seconds / 8:.2f} × its path"

    def no_calls(self):
        """The answers stand in a column, and the number check scores them."""
        rows = (f"What is {n} + 1?,{n + 1},{n + 1 if n % 10 < 7 else 0}" for n in range(10_000))
        Path("given.csv").write_text("\n".join(["question,expected,given", *rows]))

        def cpu_of(program):
            with embedded_server(home := home_of(program)):
                flags = ["--target", "column:given", "--judge", "number"]
                os.environ["SIP_BENCH_HOME"] = str(home)
                setup = ["setup", "--name", f"given {time.time()}", "--cases", "given.csv"]
                suite = call(*setup, program=program)["benchmark_id"]
                before = server_cpu(home)
                timed = self.timed([program, "run", "--suite", suite, "--json", *flags])
                return timed.cpu, server_cpu(home) - before

        turns = [[cpu_of(each) for each in programs()] for _ in range(TURNS)]
        sides = zip(*turns, strict=True)
        *earlier, ours = ([*map(median, zip(*side, strict=True))] for side in sides)
        yield f"10,000 trials with no calls: CPU {ours[0]:.1f} s, and PostgreSQL's {ours[1]:.1f} s"
        for other in earlier:
            yield f"  the earlier release: {other[0]:.1f} s and {other[1]:.1f} s"
            yield f"  ours takes {ours[0] / other[0]:.2f}; of both, {sum(ours) / sum(other):.2f}"

    def growth(self):
        small, large = middle(lambda: self.sums(1000)), middle(lambda: self.sums(10_000))
        yield f"10,000 cases: {large.seconds:.1f} s, {large.seconds / small.seconds:.1f} × 1,000"
        yield f"  memory: {large.megabytes:.0f} MB, {large.megabytes / small.megabytes:.2f} × 1,000"

    def help(self):
        ours = middle(lambda: self.timed([OURS, "--help"])).seconds
        heavy = middle(lambda: self.timed([sys.executable, "-c", "import openai, scipy.stats"]))
        yield f"--help: {ours:.2f} s, {ours / heavy.seconds:.2f} × importing openai and scipy.stats"

    def cancel(self):
        """With short calls one is always about to start, so lateness cannot go unseen."""
        suite = call("setup", "--name", "cancelled", "--cases", write_sums(1000))["benchmark_id"]
        lateness = []
        for _ in range(3):
            self.control(delay=0.02, limit=0)
            command = [OURS, "run", "--suite", suite, "--concurrency", "4"]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
                wait_until(lambda: self.control()["accepted"])
                call("cancel", "--run-id", call("list")["benchmarks"][0]["runs"][0]["run_id"])
                returned = time.time()
            lateness.append(self.control()["last_start"] - returned)
        yield f"Last call's start, after cancel returned: at most {max(lateness):+.2f} s"


ROWS = ["open", "open_inspect", "limited", "limited_inspect", "agent", "growth", "help", "cancel"]
ROWS += ["no_calls", "capped"]


def programs():
    if EARLIER is None:
        return [OURS]
    if not Path(EARLIER).is_dir():
        return [EARLIER, OURS]
    launcher = Path("earlier-release").resolve()
    launcher.write_text(LAUNCHER.format(python=sys.executable, folder=EARLIER))
    launcher.chmod(0o755)
    return [str(launcher), OURS]


def home_of(program):
    return Path("ours" if program == OURS else "earlier").resolve()


def server_cpu(home):
    time.sleep(0.3)  # A connection's process counts once its parent has reaped it.
    server = psutil.Process(int((home / "postgres" / "postmaster.pid").read_text().split()[0]))
    return sum(server.cpu_times()[:4]) + sum(sum(c.cpu_times()[:2]) for c in server.children())


def middle(measure):
    return middle_of([measure() for _ in range(TURNS)])


def middle_of(timings):
    return Timed(*map(median, zip(*timings, strict=True)))


def call(*arguments, program=OURS):
    return json.loads(
        subprocess.run([program, *arguments, "--json"], capture_output=True, check=True).stdout
    )


@cache
def installed_inspect():
    subprocess.run([UV, "venv", "-q", "--python", sys.executable, "peer"], check=True)
    install = [UV, "pip", "install", "-q", "--compile-bytecode", "--python", "peer"]
    subprocess.run([*install, "inspect-ai", "openai"], check=True)
    program = Path("peer/bin/inspect").resolve()
    print("Inspect", subprocess.check_output([program, "--version"], text=True).strip())
    return program


def main():
    with ExitStack() as stack:
        url, control = stack.enter_context(timing_server())
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        stack.enter_context(chdir(folder))
        for name in ("PYTHONDONTWRITEBYTECODE", "POSTGRES_URL", "JUDGE_MODEL", "MAML_MODEL"):
            os.environ.pop(name, None)
        os.environ |= {"SIP_BENCH_HOME": folder, "LLM_MODEL": "gpt-6-luna", "XDG_DATA_HOME": folder}
        for peer in ("OPENAI", "LOCAL"):
            os.environ |= {f"{peer}_BASE_URL": url, f"{peer}_API_KEY": "local"}
        for row in sys.argv[1:] or ROWS:
            for line in getattr(Bench(control), row)():
                print(line, flush=True)


if __name__ == "__main__":
    main()
