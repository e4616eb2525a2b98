"""`fallax enrich`."""

import json
import subprocess

import pytest
from click.testing import CliRunner
from language_model import KEY, Raw, echo, language_model
from loopback import free_port
from support import FALLAX, PATIENCE_SECONDS, ROOT, environment_of, run_fallax

from fallax.cli import main

FIRST, SECOND = "He wears odd socks, so his sums are wrong.", "Café sales fell; blame the “moon”."
TABLE = f'text,label,goal\n"{FIRST}",ad_hominem,Doubt his sums.\n{SECOND},false_cause,\n'


@pytest.fixture
def model():
    """One for each test, since a run that fails may leave requests on their way."""
    with language_model() as model:
        yield model


@pytest.fixture
def source(tmp_path):
    (tmp_path / "cases.csv").write_text(TABLE, "utf-8")
    return tmp_path / "cases.csv"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "enriched.jsonl"


@pytest.fixture
def enrich(model, source, out, tmp_path):
    def run(*options, **environment):
        environment = {"FALLAX_HOME": str(tmp_path / "home"), **model.environment, **environment}
        arguments = map(str, ["enrich", source, "--out", out, *options])
        return CliRunner().invoke(main, list(arguments), env=environment, catch_exceptions=False)

    return run


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_gaps_are_filled_and_the_rest_is_kept(enrich, out):
    assert "Enrichments added: 7." in enrich().output
    first, second = read(out)
    assert first["goal"] == "Doubt his sums."
    assert second == {
        "text": SECOND,
        "label": "false_cause",
        "counterargument": f"Write: {SECOND}",
        "goal": f"State: {SECOND}",
        "explanation": f"Describe: {SECOND}",
        "structure": f"Give: {SECOND}",
    }


def test_csv_that_was_written_reads_back_whole(enrich, model, source, out, tmp_path):
    enrich("--out", tmp_path / "enriched.csv")
    enrich()
    (tmp_path / "enriched.csv").replace(source)
    assert enrich("--out", "-", FALLAX_LLM_MODEL="another").stdout == out.read_text()
    assert len(model.requests) == 7


def test_no_prompt_holds_a_label(enrich, model):
    enrich()
    sent = json.dumps([request.body for request in model.requests]).lower().replace("_", " ")
    fallacies = json.loads((ROOT / "server/fallax/fallacies.json").read_text("utf-8"))
    names = [name for f in fallacies for name in (f["id"].replace("_", " "), f["name"].lower())]
    assert len(model.requests) == 7
    assert not [name for name in [*names, "fallac"] if name in sent]


def test_answers_are_cached_for_each_model(enrich, model):
    enrich("--only", "structure")
    enrich("--only", "structure")
    assert len(model.requests) == 2
    enrich("--only", "structure", FALLAX_LLM_MODEL="another")
    assert [request.body["model"] for request in model.requests[2:]] == ["another"] * 2


def test_a_killed_run_resumes(enrich, model, source, out, tmp_path):
    def kill_at_the_fourth(request):
        if len(model.requests) == 4:
            process.kill()
        return echo(request)

    model.reply = kill_at_the_fourth
    process = subprocess.Popen(
        [FALLAX, "enrich", source, "--out", out, "--concurrency", "1"],
        env=environment_of(tmp_path / "home", **model.environment),
    )
    assert process.wait(PATIENCE_SECONDS) != 0 and not out.exists()
    model.reset()
    assert enrich().exit_code == 0
    assert len(model.requests) == 7 - 3


def test_the_output_can_be_imported(enrich, out, tmp_path):
    enrich()
    imported = run_fallax("cases", "import", out, home=tmp_path / "home")
    assert imported.returncode == 0, imported.stderr
    exported = run_fallax("cases", "export", home=tmp_path / "home")
    assert f"Write: {FIRST}" in exported.stdout


def test_a_busy_endpoint_is_asked_again(enrich, model):
    busy = [Raw(429, headers={"Retry-After": 0}), Raw(503), Raw(200, "{", {"Content-Length": 9})]
    model.reply = lambda request: busy.pop() if busy else echo(request)
    assert enrich().exit_code == 0
    assert len(model.requests) == 7 + 3


@pytest.mark.parametrize(("wait", "requests"), [(0, 7), (86_400, 1)])
def test_waiting_is_bounded(enrich, model, wait, requests):
    model.reply = lambda _: Raw(429, "Quota used up.", {"Retry-After": wait})
    result = enrich("--concurrency", 1)
    assert result.exit_code == 1 and "Quota used up." in result.stderr
    assert len(model.requests) == requests


def test_one_declined_text_does_not_stop_the_others(enrich, model, out):
    model.reply = lambda request: Raw(400) if request.argument == FIRST else echo(request)
    result = enrich()
    assert result.exit_code == 1 and "counterargument of case 1" in result.stderr
    assert [bool(case["structure"]) for case in read(out)] == [False, True]
    model.reset()
    assert enrich().exit_code == 0 and len(model.requests) == 3


def test_options_that_a_model_refuses_are_dropped(enrich, model):
    def reasoning_model(request):
        for name in {"temperature", "max_tokens"} & set(request.body):
            return Raw(400, json.dumps({"error": {"param": name}}))
        return echo(request)

    model.reply = reasoning_model
    assert enrich().exit_code == 0


def test_thoughts_and_escape_codes_are_dropped(enrich, model, out):
    model.reply = lambda _: "<think>\nHmm.\n</think>\n\nOne\x1b\nline."
    enrich()
    assert read(out)[0]["structure"] == "One line."


@pytest.mark.parametrize(
    ("reply", "environment", "message"),
    [
        ("", {"FALLAX_LLM_URL": ""}, "Set FALLAX_LLM_URL"),
        ("", {"FALLAX_LLM_MODEL": ""}, "FALLAX_LLM_MODEL"),
        ("", {"FALLAX_LLM_URL": "http://127.0.0.1:port/v1"}, "FALLAX_LLM_URL must be"),
        ("", {"FALLAX_LLM_KEY": f"{KEY}-old"}, "Check FALLAX_LLM_KEY"),
        ("", {"FALLAX_LLM_KEY": f"{KEY}\nmore"}, "FALLAX_LLM_KEY holds"),
        (Raw(404, f"No such model for {KEY}"), {}, "No such model for [key]"),
        (Raw(400, "Unknown model"), {}, "Unknown model"),
        (Raw(200, "<html>"), {}, "did not send a chat completion"),
        (None, {}, "empty answer"),
        pytest.param("long " * 2**18, {}, "far too long", id="endless"),
    ],
)
def test_failures_name_the_cause_and_never_the_key(enrich, model, out, reply, environment, message):
    model.reply = lambda _: reply
    result = enrich(**environment)
    assert result.exit_code == 1 and message in result.stderr
    assert KEY not in result.output and not out.exists()


def test_a_stopped_endpoint_is_named(enrich):
    stopped = f"http://127.0.0.1:{free_port()}/v1"
    assert "127.0.0.1 cannot be reached" in enrich(FALLAX_LLM_URL=stopped).stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [("text,label\n", "no cases"), ("text,label\nFine.,none\nOdd.,\n", "line 3 has no label")],
)
def test_a_bad_file_is_refused_before_anything_is_sent(enrich, model, source, table, message):
    source.write_text(table)
    assert message in enrich().stderr and not model.requests


def test_a_bad_destination_is_refused_before_anything_is_sent(enrich, model, source, tmp_path):
    assert "another name" in enrich("--out", source).stderr
    assert "not a folder" in enrich("--out", tmp_path / "absent/out.jsonl").stderr
    assert not model.requests
