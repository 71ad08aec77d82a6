"""Shortcuts from a test's database to the calls that take a workspace."""

import threading

from sip_bench import api
from sip_bench.api.workspace import DOMAINS, load_settings
from sip_bench.experiments import planning, running
from sip_bench.runs import metrics, variants
from sip_bench.runs.workspace import Workspace, catalogue_of
from sip_bench.suites.versions import Destination, save

CATALOGUE = catalogue_of(DOMAINS)


def workspace(db=None):
    """With the settings as they are now, since tests change them as they go."""
    return Workspace(db, load_settings(), DOMAINS)


def built_in(name):
    return CATALOGUE[name].load()


def create_suite(db, name, cases):
    return save(db, Destination(name), cases)


def import_suite(db, read, name):
    return api.suites.save_file(workspace(db), Destination(name), read)


def run_to_end(db, suite, options):
    ws = workspace(db)
    experiment = running.submit(ws, planning.plan(ws, suite, [options]))
    running.work(ws, experiment, threading.Event(), lambda *_: None)
    return api.experiments.runs_of(ws, experiment)[-1]


def start_in_background(db, suite, options):
    ws = workspace(db)
    return api.experiments.runs_of(
        ws, api.experiments.start(ws, planning.plan(ws, suite, [options]))
    )[-1]


def variant_for(target, kind="cases"):
    return variants.named_variant(target, DOMAINS[kind], load_settings())


def check_variant(variant, cases=()):
    variants.check_variant(variant, DOMAINS["cases"].target(variant), cases, load_settings())


def judge_named(name, kind="cases"):
    return metrics.parse_judge(workspace(), DOMAINS[kind], name)


def check_judge(spec, cases):
    metrics.frozen(workspace(), [metrics.Metric(judge=spec)], cases)
