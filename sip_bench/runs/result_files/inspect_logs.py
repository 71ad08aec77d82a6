"""Inspect's logs: one JSON document, or an .eval archive with a header and a file per sample."""

import io
import json
import math
import sys
from typing import Any

from sip_bench.core.errors import InputError
from sip_bench.core.records import Json
from sip_bench.core.text import storable
from sip_bench.runs.result_files.sheets import ScoredAnswer, Sheet, groups_in
from sip_bench.tables.files import File
from sip_bench.tables.limits import MAX_UNPACKED_MB, check_limit

_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}
_BULKY = ("events", "events_data", "attachments", "messages", "store")


def is_log(content: Json) -> bool:
    return "eval" in content and "status" in content


def unpack(file: File) -> Json:
    """An .eval archive as the JSON log that it stands for, less the transcripts."""
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            # A sample that was tried again is written again, and the last counts.
            members = {member.filename: member for member in archive.infolist()}
            size = sum(member.file_size for member in members.values())
            check_limit(file.name, size / 2**20, MAX_UNPACKED_MB, "MB unpacked")
            if "header.json" not in members:
                return {"eval": {}, "status": "started"}
            samples = (json.loads(archive.read(n)) for n in members if n.startswith("samples/"))
            slim = [{k: v for k, v in sample.items() if k not in _BULKY} for sample in samples]
            log: Json = storable({**json.loads(archive.read("header.json")), "samples": slim})
            if "reductions.json" in members:
                log["reductions"] = storable(json.loads(archive.read("reductions.json")))
    except (zipfile.BadZipFile, ZstdError, EOFError) as error:
        raise InputError(f"{file.name} is not a whole Inspect log: {error}.") from None
    return log


def read_log(name: str, log: Json) -> Sheet:
    """The log's headline score is the goal."""
    if log["status"] != "success":
        raise InputError(
            f'{name} is the log of an eval whose status is "{log["status"]}". '
            "Finish it with `inspect eval-retry`, and compare the new log."
        )
    samples, headline = log.get("samples") or [], _headline(log)
    valid = ({} if s.get("invalidation") else s.get("scores") or {} for s in samples)
    scores = [_scores(each, headline.get("scorer")) for each in valid]
    given = [score for sample in scores for score in sample]
    goal = headline.get("name") or next(iter(given), None)
    if goal is None or goal not in given:
        raise InputError(f"{name} holds no scored samples. Log the samples, and score them.")
    answers = [_answer(*sample, goal) for sample in zip(samples, scores, strict=True)]
    judge = goal
    if options := headline.get("params"):
        judge += f" {json.dumps(options, sort_keys=True)}"
    model = log["eval"].get("model")
    if (reducer := headline.get("reducer")) in (None, "mean"):
        return Sheet(name, answers, judge, model)
    return Sheet(name, _reduced(name, log, headline, answers), f"{judge}, {reducer}", model)


def _headline(log: Json) -> Json:
    """The entry of the log's results that its headline names, or else the first."""
    results = log.get("results") or {}
    named, entries = results.get("headline") or {}, results.get("scores") or [{}]
    wanted = {"name": named.get("score")} | {key: named.get(key) for key in ("scorer", "reducer")}
    fitting = (e for e in entries if all(v in (None, e.get(key)) for key, v in wanted.items()))
    entry: Json = next(fitting, entries[0])
    # A task's only reducer may be named in its settings alone.
    reducers = (log["eval"].get("config") or {}).get("epochs_reducer") or [None]
    return entry | {"reducer": entry.get("reducer") or reducers[0]}


def _reduced(
    name: str, log: Json, headline: Json, answers: list[ScoredAnswer]
) -> list[ScoredAnswer]:
    """One answer for each sample, with the score that Inspect made of all its epochs."""
    scorer, reducer = headline.get("scorer"), headline["reducer"]
    for reduction in log.get("reductions") or []:
        if reduction["scorer"] == scorer and reduction.get("reducer") in (None, reducer):
            scores = {
                _id(each["sample_id"]): _scores({scorer: each}, scorer).get(headline["name"])
                for each in reduction["samples"]
            }
            last = {answer.id: answer for answer in answers}.values()
            return [a.model_copy(update={"score": scores.get(a.id), "others": {}}) for a in last]
    raise InputError(
        f"{name} scores its epochs by {reducer}, but does not hold the scores that came of it. "
        "Score it again with `inspect score`."
    )


def _answer(sample: Json, scores: dict[str, float], goal: str) -> ScoredAnswer:
    costs = [usage.get("total_cost") for usage in (sample.get("model_usage") or {}).values()]
    seconds, target = sample.get("working_time"), sample["target"]
    output = _completion(sample.get("output") or {})
    return ScoredAnswer(
        id=_id(sample["id"]),
        score=scores.get(goal),
        others={name: score for name, score in scores.items() if name != goal},
        text=_text(sample["input"]),
        truth={"expected": [target] if isinstance(target, str) else target},
        output=output,
        length=len(output) if output and goal.startswith("model_graded") else None,
        cost_usd=sum(costs) if costs and None not in costs else None,
        latency_ms=None if seconds is None else 1000 * seconds,
        error=(sample.get("error") or {}).get("message"),
        **groups_in(sample.get("metadata")),
    )


def _scores(given: Json, main: str | None) -> dict[str, float]:
    """A scorer gives one value, or several by name. NaN is Inspect's mark for no score."""
    values: Json = {}
    # The main scorer comes last, so that another's value of the same name cannot replace its own.
    for scorer, score in sorted(given.items(), key=lambda item: item[0] == main):
        values |= score["value"] if isinstance(score["value"], dict) else {scorer: score["value"]}
    numbers = {score: _number(value) for score, value in values.items()}
    return {score: number for score, number in numbers.items() if math.isfinite(number)}


def _id(given: Any) -> str:
    """A log that has been through pandas may have 1.0 for 1."""
    return str(int(given) if isinstance(given, float) and given.is_integer() else given)


def _number(value: Any) -> float:
    """Inspect counts what it cannot read as 0. Here it is no score."""
    try:
        return float(_GRADES.get(value, _WORDS.get(str(value).lower(), value)))
    except (TypeError, ValueError):
        return math.nan


def _completion(output: Json) -> str | None:
    choices = output.get("choices")
    return output.get("completion") or (_text([choices[0]["message"]]) if choices else None)


def _text(content: str | list[Json]) -> str:
    """Return the text of a string, a list of messages, or a message's list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(_text(part.get("content") or part.get("text") or "") for part in content)
