"""The front page's two samples. Their data is invented, but they really run, and need no key."""

from sip_bench.api import experiments, suites, youtube
from sip_bench.api.background import Task
from sip_bench.core.records import Run
from sip_bench.experiments.planning import plan
from sip_bench.runs.options import RunOptions
from sip_bench.runs.workspace import Workspace
from sip_bench.suites.versions import Destination
from sip_bench.tables.files import File
from sip_bench.ui import browser, url
from sip_bench.youtube.quick_test import quick_test
from sip_bench.youtube.sources.sample import sample_channel

_NAME = "Sample: a shop's support"
_ABOUT = "Invented questions, with the stored answers of two invented prompts."
_COLUMNS = ("old prompt", "new prompt")


def compare_answers(ws: Workspace) -> url.View:
    """Judge two stored columns of answers, and give the view of their verdict."""
    file = File("sample.csv", (browser.ASSETS / "sample.csv").read_bytes())
    suite = suites.save_file(ws, Destination(_NAME, _ABOUT), suites.read_file(file, {}))
    old, new = (RunOptions(target=f"column:{n}", judge="contains", label=n) for n in _COLUMNS)
    experiment = experiments.start(ws, plan(ws, suite, [new], old))
    return url.view("experiment", id=experiment.id)


def test_channel(ws: Workspace, task: Task) -> Run:
    """Test the free title baseline against chance, on the invented channel."""
    channels = [sample_channel()]
    recipe = youtube.quick_recipe(channels, None, "relative", None)
    return quick_test(ws, channels, recipe, task.progress, task.stop_event)
