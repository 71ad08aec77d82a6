"""The manual's examples, taken from its own text, do and print what it says."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
import typer
import yaml

import sip_bench
from sip_bench.cli import app
from sip_bench.core.records import Check, Prompt
from sip_bench.runs import plan
from sip_bench.store import runs, suites
from sip_bench.youtube.sources.sample import sample_channel
from tests.fakes.agents import check
from tests.fakes.models import shape_of, text_of
from tests.fakes.youtube import serving_youtube
from tests.improve.desk import Desk, labelled_desk
from tests.manual import Page
from tests.sums import add_sums, by_skill, write_sums
from tests.workspaces import workspace

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HAVE_THEIR_OWN_TESTS = {
    "own-agent.md",
    "agents.md",
    "tutorial.md",
    "README.md",
    "experiments.md",
    "labels.md",
}
_COMMAND = re.compile(
    r"^ {0,4}((?:[A-Z_]+=\S+ )*)sip-benchmark (.*)$(?:\n```\n\n```text\n((?s:.*?))```)?",
    re.MULTILINE,
)
"""Its variables, its words, and the block below it that shows what it prints."""
SHOWN = {page.name: found for page in PAGES if (found := _COMMAND.findall(page.read_text("utf-8")))}
_VERDICT_IN_COMMENT = re.compile(r"# ([A-Z]{6,})\b")


def is_a_sum(body):
    return "+ 1?" in str(body) and shape_of(body) not in ("Causes", "NewCases")


@pytest.fixture
def readers_files(db, models, monkeypatch):
    """What the pages suppose that their reader has."""
    models.answer = lambda body: by_skill(body) if is_a_sum(body) else None
    logged = ({"input": f"What is {n} + 1?", "output": f"Surely {n + 1}"} for n in range(24))
    Path("logs.jsonl").write_text("\n".join(map(json.dumps, logged)))
    write_sums(8, "cases.csv")
    Path("prompt.txt").write_text("Be exact. {{input}}")
    videos = [f'"{v.title}",{v.published_at},{v.views},{v.views}' for v in sample_channel().videos]
    Path("videos.csv").write_text("\n".join(["title,date,views,Plays", *videos[:80]]))
    cases = [{"id": f"c{n}", "score": 1, "durationMs": 1, "passed": True} for n in range(8)]
    for table, run in (("before.csv", "baseline.json"), ("after.csv", "candidate.json")):
        Path(table).write_text("id,score\n" + "".join(f"c{n},5\n" for n in range(8)))
        Path(run).write_text(json.dumps(sip_bench.summarize_benchmark_run(run, cases)))
    draft = Prompt(name="prompt", text="Try harder. {{input}}", source="file")
    workspace(db).prompts.give_label([draft], "experimental")
    with serving_youtube(monkeypatch):
        yield


@pytest.fixture
def follow(db, cli, monkeypatch):
    """Runs a page's commands in their order."""

    def run(page):
        for variables, line, shown in SHOWN[page]:
            for variable in variables.split():
                monkeypatch.setenv(*variable.split("="))
            latest = [run.id for run in runs.newest_first(db)]
            words = shlex.split(line.partition(" > ")[0], comments=True)
            words = [latest[0] if word == "RUN_ID" else word for word in words]
            if words[0] in ("worker", "--host"):  # they never end, and have tests of their own
                words.append("--help")
            done = cli(*words)
            printed = " ".join(f"{done.out} {done.err}".split())
            assert done.status == 0, f"{line}\n{printed}"
            assert re.search(as_pattern(shown), printed), line
            if words[0] in ("run", "rejudge", "resume", "confirm") and "--models" not in words:
                assert re.search(r"\b(\d+) of \1 scored", printed), line
            if verdict := _VERDICT_IN_COMMENT.search(line):
                assert done.out.startswith(verdict[1]), line

    return run


def as_pattern(shown):
    """Lines may be wrapped, and … stands for anything."""
    return ".*".join(re.escape(" ".join(part.split())) for part in shown.split("…"))


@pytest.mark.parametrize("page", sorted(SHOWN.keys() - HAVE_THEIR_OWN_TESTS))
def test_a_pages_commands_work_and_print_what_it_shows(
    page, db, cli, readers_files, follow, monkeypatch
):
    if not any(line.startswith("setup --name") for _, line, _ in SHOWN[page]):
        add_sums(db, 8, "support")
    if page == "recording.md":
        Page(page).save_files()
        monkeypatch.setattr(plan, "EXTERNAL_CONCURRENCY", 1)  # Each process imports the SDK.
    if page == "reports.md":
        cli("run", "--suite", "support", "--model", "x/m")
    follow(page)


def test_the_tutorial_prints_what_it_shows(db, cli):
    shutil.copytree(ROOT / "docs/tutorial", ".", dirs_exist_ok=True)
    assert len(SHOWN["tutorial.md"]) == 4
    page, project = Page("tutorial.md"), Path("sip-benchmark.toml")
    for step, (_, line, shown) in enumerate(SHOWN["tutorial.md"]):
        if step == 1:
            project.unlink()
            page.save_files()
        if step == 3:
            project.write_text(project.read_text().replace("router:second", "router:third"))
        done = cli(*shlex.split(line))
        assert shown
        assert re.search(as_pattern(shown), " ".join(f"{done.out} {done.err}".split())), done.out


def test_the_readmes_commands_reach_a_verdict(db, models, follow):
    write_sums(30, "cases.csv")
    models.answer = lambda body: by_skill(body) if "step by step" in text_of(body) else "No idea"
    follow("README.md")
    assert len(runs.newest_first(db)) == 2


def test_the_example_of_an_experiment_has_five_candidates(db, models, cli):
    page = Page("experiments.md")
    page.save_files()
    write_sums(6, "cases.csv")
    Path("prompts").mkdir()
    for name in ("current", "short", "warm"):
        Path(f"prompts/{name}.txt").write_text(f"Be {name}.")
    [command] = page.commands
    assert len(cli(*command, "--json").json["candidates"]) == 5


def test_the_page_on_labels_exports_imports_and_aligns(db, models, cli):
    models.answer = Desk(finds=0)
    suites.describe(db, labelled_desk(db, pairs=10).suite_id, "support", "")
    export, *others = Page("labels.md").commands
    assert cli(*export).status == 0
    book = openpyxl.load_workbook("labels.xlsx")
    header, *rows = book.active.iter_rows()
    for row in rows:
        row[[cell.value for cell in header].index("score")].value = 5
    book.save("labels.xlsx")
    assert [cli(*command).status for command in others] == [0, 0]


def test_the_checks_pass_and_fail_what_their_tables_say():
    page = (ROOT / "docs/checks.md").read_text("utf-8")
    for name in ("number", "choice", "math"):
        section = page.partition(f"\n## {name}\n")[2].partition("\n## ")[0]
        rows = [line.split("|")[1:4] for line in section.splitlines() if line.startswith("| `")]
        assert rows
        for row in rows:
            expected, right, wrong = (re.findall("`(.*?)`", cell) for cell in row)
            for answer in right + wrong:
                score = check([Check(name=name)], answer, *expected)
                assert score.value == (answer in right), (name, answer)


def test_the_hazel_example_passes_an_agent_that_holds_and_fails_one_that_regresses():
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/hazel.md").read_text("utf-8"), re.S)[
        1
    ]
    cases = [{"id": "refund", "score": 1, "durationMs": 1, "passed": True}]
    Path("baseline.json").write_text(json.dumps(sip_bench.summarize_benchmark_run("old", cases)))
    exec(example, {"my_agent": lambda _: "Within 30 days"})
    assert json.loads(Path("candidate.json").read_text())["averageScore"] == 0.5
    with pytest.raises(AssertionError):
        exec(example, {"my_agent": lambda _: "Never"})


@pytest.mark.posix
def test_the_workflow_gates_a_pull_request_and_comments_on_it(models, new_database):
    workflow = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL)
    steps = yaml.safe_load(workflow[1])["jobs"]["benchmark"]["steps"]
    gate, comment = (step["run"] for step in steps if "name" in step)
    models.answer = by_skill
    Path("gh").write_text(
        '#!/bin/sh\ncase $2 in -X) echo "$3 $4" >> posted;; *) [ -e posted ] && echo ours;; esac\n'
    )
    Path("gh").chmod(0o755)
    machine = os.environ | {
        "PATH": os.pathsep.join([".", str(Path(sys.executable).parent), os.environ["PATH"]]),
        "POSTGRES_URL": new_database(),  # It is empty, as a CI machine's is.
        "GITHUB_BASE_REF": "main",
        "COMMENTS": "comments",
    }

    def shell(script):
        return subprocess.run(["bash", "-ec", script], env=machine).returncode

    def commit(skill):
        Path("prompts/current.txt").write_text(f"gets-{skill}")
        who = "-c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false"
        assert shell(f"git init -q; git add *.toml *.csv prompts; git {who} commit -qm Edit") == 0

    assert shell(f"sip-benchmark init --cases {write_sums(10)}") == 0
    commit(skill=10)
    shell("git update-ref refs/remotes/origin/main HEAD")
    commit(skill=2)
    assert list(map(shell, [gate, comment, comment])) == [1, 0, 0]
    assert Path("comment.md").read_text("utf-8").startswith("<!-- sip-bench -->\n### REJECT")
    assert Path("posted").read_text().splitlines() == ["POST comments", "PATCH ours"]


def test_the_reference_names_every_command_flag_and_python_name():
    commands = typer.main.get_command(app).commands
    options = (option for command in commands.values() for option in command.params)
    flags = {flag for option in options for flag in option.opts if flag.startswith("--")}
    assert unnamed([*commands, *flags, *sip_bench.__all__], "reference.md") == []


def test_the_reference_names_every_field_of_a_report(db, models, cli):
    models.answer = by_skill
    made = cli("setup", "--name", "sums", "--cases", write_sums(8, "cases.csv"), "--json").json
    for _ in ("baseline", "candidate"):
        report = cli("run", "--suite", "sums", "--judge", "number", "--json").json
    assert unnamed([*made, *report, *report["trials"][0]], "reference.md") == []
    assert unnamed(report["comparison"], "reference.md", "verdict.md") == []


def unnamed(names, *pages):
    text = "".join((ROOT / "docs" / page).read_text("utf-8") for page in pages)
    return sorted(name for name in names if f"`{name}`" not in text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^:)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
