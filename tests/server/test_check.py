"""`fallax check`."""

import json

import pytest
from click.testing import CliRunner
from samples import DILEMMA, FALLACY, GERMAN, PLAIN, RECIPE
from support import run_fallax, serving_folder

from fallax.cli import main

PAGE = f"""<!doctype html><html><head><title>{DILEMMA}</title>
<script>let a = "{DILEMMA}";</script></head>
<body><nav><p>{DILEMMA}</p></nav><p hidden>{DILEMMA}
<p>{PLAIN}
{FALLACY.replace("library", '<a href="/x">lib<b>rary</b></a>')}</p>
<pre>{DILEMMA}</pre></body></html>"""


@pytest.fixture
def check(tmp_path):
    def run(name, content, *options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(main, ["check", str(path), *options])

    return run


def found(output):
    results = [json.loads(line) for line in output.splitlines()]
    return [[(f["line"], f["quote"]) for f in result["findings"]] for result in results]


def test_standard_input_gets_a_readable_report(tmp_path):
    text = f"{RECIPE}\n\n" + FALLACY.replace("library", "library\x1b\x07")
    done = run_fallax("check", "-", stdin=text, home=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("stdin:3: possible slippery slope (")
    assert "Ask: " in done.stdout and done.stdout.endswith("stdin: 1 possible fallacy.\n")
    assert "\x1b" not in done.stdout and "\x07" not in done.stdout


def test_silence_and_skipping_are_said_plainly(check):
    assert "no fallacies found" in check("a.txt", RECIPE).output
    assert "not in English" in check("a.txt", GERMAN).output
    assert "skipped, at line 5" in check("a.txt", f"{RECIPE}\n\n{RECIPE}\n\n{GERMAN}").output


def test_markdown_is_read_without_its_code_and_markup(check):
    marked = FALLACY.replace("library", "[**library**](https://example.com/a_b)")
    text = f"---\ntitle: {DILEMMA}\n---\n# Notes\n\n```\n{DILEMMA}\n```\n\n> {PLAIN}\n> {marked}\n"
    assert found(check("a.md", text, "--json").output) == [[(11, marked)]]


def test_html_is_read_without_its_furniture(check):
    assert found(check("a.html", PAGE, "--json").output) == [[(5, FALLACY)]]


def test_a_url_is_fetched(tmp_path):
    (tmp_path / "index.html").write_text(PAGE)
    with serving_folder(tmp_path) as url:
        assert found(CliRunner().invoke(main, ["check", url, "--json"]).output) == [[(5, FALLACY)]]
        assert "404" in CliRunner().invoke(main, ["check", f"{url}/gone"]).output


@pytest.mark.parametrize(
    ("table", "line"),
    [
        (f'id,text\n1,{PLAIN}\n2,"{FALLACY}"\n', 3),
        (f"\ufeffID; Text \r\n1;{PLAIN}\r\n;\r\n\r\n2;{FALLACY}\r\n", 5),
        (f"Comments, March\n\nid\tTEXT\n1\t{PLAIN}\n2\t{FALLACY}", 5),
        (f"text\n{PLAIN}\n{FALLACY}\n", 3),
    ],
    ids=["clean", "excel", "titled", "one-column"],
)
def test_a_table_gives_one_result_a_row(check, table, line):
    assert found(check("a.csv", table, "--json").output) == [[], [(line, FALLACY)]]


def test_json_lines_give_one_result_a_row(check):
    rows = "\n".join(json.dumps({"Body": text}) for text in (PLAIN, None, FALLACY))
    output = check("a.jsonl", rows, "--json", "--column", "body").output
    assert found(output) == [[], [], [(3, FALLACY)]]


def test_another_encoding_is_read_when_named(check):
    output = check("a.txt", FALLACY.encode("utf-16"), "--json", "--encoding", "utf-16").output
    assert found(output) == [[(1, FALLACY)]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "no text"),
        ("a.html", "", "no text"),
        ("a.html", "<!-- never closed", "no text"),
        ("a.txt", "one\ncafé".encode("cp1252"), "line 2 is not utf-8"),
        ("a.txt", "text".encode("utf-16-le"), "--encoding"),
        ("a.pdf", b"%PDF-1.7", "PDF"),
        ("a.csv", "id,body\n1,hello\n", "--column"),
        ("a.csv", "id,text\n1,hello, world\n", "line 2 has 3 cells"),
        ("a.csv", 'id,text\n1,"hello\n2,world\n', "line 2"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2 is not JSON"),
        ("a.jsonl", '{"text": 5}', "not text"),
        pytest.param("a.html", "<div>" * 5000 + FALLACY, "nested too deeply", id="deep"),
        pytest.param("a.txt", b"a" * 50_000_001, "over 50 MB", id="huge"),
    ],
)
def test_bad_input_names_its_cause(check, name, content, message):
    done = check(name, content)
    assert done.exit_code == 1 and message in done.output and name in done.output
