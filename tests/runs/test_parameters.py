from pathlib import Path

from tests.fakes.models import completion, shape_of
from tests.sums import by_skill, sum_in


def test_a_provider_and_parameters_are_part_of_the_variant(sums, models, run, cli, monkeypatch):
    def answer(body):
        cut = body.get("max_tokens") == 20 and sum_in(body) == 0
        return completion("Surely", "length") if cut else by_skill(body)

    models.answer = answer
    monkeypatch.setenv("GPU_KEY", "the-gpus-own-key")
    Path("sip-benchmark.toml").write_text(
        f'[providers.gpu]\nurl = "{models.url}/gpu/v1"\nquery = {{ key = "${{GPU_KEY}}" }}\n'
        "price = { input = 1, output = 10 }"
    )
    run("gets-10", "--judge", "gpu:judge")
    models.received.clear()
    flags = ["--max-tokens", 20, "--param", "top_p=0.9", "--seed", 7, "--judge", "gpu:judge"]
    done = run("gpu:gets-10", *flags)

    asked = next(body for body in models.chats if not shape_of(body))
    assert (asked["max_tokens"], asked["top_p"], asked["seed"]) == (20, 0.9, 7)
    assert not any("top_p" in body for body in models.chats if shape_of(body))
    changes = {change["what"]: change["after"] for change in done.json["comparison"]["changes"]}
    assert changes == {
        "Model": "gpu:gets-10",
        "Address": f"{models.url}/gpu/v1?key=${{GPU_KEY}}",
        "Seed": "7",
        "Max tokens": "20",
        "Parameter top_p": "0.9",
    }
    assert "limit of 20 that Sip Bench sent" in done.json["trials"][0]["error"]
    assert "raise max tokens" in str(done.json["notes"])
    assert (round(done.json["cost_usd"], 6), "own-key" in done.out) == (0.0117, False)  # 39 calls

    checks = {check["subject"]: check["state"] for check in cli("doctor", "--json").json["checks"]}
    assert checks["gpu"] == "ok"
    assert 'sets "messages" itself' in run("gets-10", "--param", "messages=[]").err
