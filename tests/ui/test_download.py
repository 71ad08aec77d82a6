import io
import zipfile
from dataclasses import replace

from sip_bench.core.records import Variant
from sip_bench.store import runs
from sip_bench.ui.experiment.download import archive
from sip_bench.ui.experiment.request import ExperimentRequest
from sip_bench.ui.experiment.sides import side_of, with_text
from sip_bench.ui.experiment.variants import Variants
from sip_bench.youtube.sources.sample import sample_channel
from tests.fakes.channels import build
from tests.workspaces import workspace


def test_a_channel_suites_experiment_file_runs_the_prompts_that_the_form_held(db, models, cli):
    suite, _ = build(db, sample_channel(), cases_per_tier=3)
    ws = workspace(db)
    agent = ws.domain(suite).targets[0]
    prompts = ws.prompts.resolve(agent.prompts, optional_label=True)
    before = side_of(Variant(target=agent.name, model="x/one", prompts=prompts))
    name = agent.prompts[-1]
    edited = with_text(prompts[name], f"{prompts[name].text}\nBe brief.")
    after = replace(before, prompts=prompts | {name: edited})
    shared = {"judge": "rules", "musts": [], "guards": []}
    request = ExperimentRequest(suite, Variants(before, None, [after], differ=True), shared)

    zipfile.ZipFile(io.BytesIO(archive(ws, request))).extractall(".")
    cli("eval")

    sent = [
        (run.status, {name: prompt.text.strip() for name, prompt in run.variant.prompts.items()})
        for run in runs.newest_first(db)
    ]
    assert sent == [
        ("complete", {name: prompt.text.strip() for name, prompt in side.prompts.items()})
        for side in (after, before)
    ]
