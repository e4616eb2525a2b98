"""The server against its own OpenAPI document, with requests that Schemathesis makes up."""

import subprocess
import sys
from dataclasses import fields
from pathlib import Path

from language_model import language_model
from loopback import free_port
from support import run_fallax, running_server

from fallax.settings import Settings

OPTIONS = [
    *("--seed", "1", "--max-examples", "40", "--phases", "coverage,fuzzing"),
    *("--generation-database", "none", "--request-timeout", "120", "--no-shrink"),
    *("--suppress-health-check", "all"),
    # A schema cannot say which models, labels or threads are valid.
    *("--exclude-checks", "positive_data_acceptance"),
]


def test_every_answer_is_as_documented_and_none_is_a_failure(tmp_path):
    with language_model() as model:
        # Nothing listens there, so no made-up URL can lead anywhere.
        apis = [f"FALLAX_{f.name.upper()}" for f in fields(Settings) if f.name.endswith("_api")]
        settings = dict.fromkeys(apis, f"http://127.0.0.1:{free_port()}")
        settings |= {**model.environment, "FALLAX_RATE_REQUESTS_PER_MINUTE": "100000"}
        (home := tmp_path / "home").mkdir()
        key = run_fallax("keys", "create", "test", "--role", "admin", home=home).stdout.strip()
        with running_server(home, "--no-worker", "--require-key", **settings) as server:
            command = [Path(sys.executable).with_name("schemathesis"), "run", *OPTIONS]
            command += [f"{server.url}/schema/openapi.json", "-H", f"Authorization: Bearer {key}"]
            run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert server.log.read_text() == ""
