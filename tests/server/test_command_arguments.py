"""Arguments that are judged before any work is done."""

import os

import pytest
from click.testing import CliRunner
from language_model import language_model

from fallax.cli import main


@pytest.fixture
def fallax(tmp_path):
    with language_model() as model:

        def run(*arguments):
            environment = {"FALLAX_HOME": str(tmp_path / "home"), **model.environment}
            cases = "text,label\nHe is short so he is wrong.,ad_hominem\n"
            return CliRunner().invoke(main, arguments, cases, environment, catch_exceptions=False)

        run.model = model
        yield run


def test_enriching_to_standard_output_needs_no_folder_to_write_in(fallax, monkeypatch):
    # No folder's mode would keep root out.
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert '"counterargument"' in fallax("enrich", "-", "--out", "-").stdout


def test_enriching_into_a_file_taken_for_a_folder_asks_nothing(fallax, tmp_path):
    (tmp_path / "notes").touch()
    result = fallax("enrich", "-", "--out", str(tmp_path / "notes/cases.jsonl"))
    assert "is not a folder" in result.stderr
    assert fallax.model.requests == []


def test_a_key_id_too_large_for_postgresql_is_refused(fallax):
    assert "is not in the range" in fallax("keys", "revoke", str(2**31)).stderr
