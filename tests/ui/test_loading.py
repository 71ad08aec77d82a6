import weakref

from sip_bench.review import labels
from sip_bench.store import runs, trials
from sip_bench.ui import loading
from tests.sums import add_sums, by_skill
from tests.workspaces import workspace


def test_a_run_is_kept_until_a_score_is_corrected_and_then_its_old_copy_is_freed(db, models, cli):
    models.answer = by_skill
    add_sums(db, 3)
    cli("run", "--suite", "sums", "--model", "x/gets-7", "--judge", "x/judge")
    [run] = runs.newest_first(db)
    before = weakref.ref(loading.results(workspace(db), run))
    loading.report(workspace(db), run)
    assert loading.results(workspace(db), run) is before()

    labels.give(workspace(db), run, trials.of_run(db, run.id)[0], 5, "Amina")
    loading.report(workspace(db), run)
    assert before() is None
