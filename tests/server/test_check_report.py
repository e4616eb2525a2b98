"""`fallax check --html`."""

import subprocess
import sys

import pytest
from click.testing import CliRunner
from lxml import html
from samples import FALLACY, GERMAN, PLAIN

from fallax.cli import main
from fallax.cli.printing import print_report
from fallax.documents.document import Document
from fallax.pages.check import render_report
from fallax.schema import Finding, ModelInfo, Result

TEN_WORDS = "The library opens at nine and closes at five daily. "
SHORT_DEBATE = f"MODERATOR: {PLAIN}\n\nNORTH: {FALLACY}\n\nSOUTH: {PLAIN}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FALLAX_HOME", str(tmp_path / "home"))
    return tmp_path


def check(*arguments):
    return CliRunner().invoke(main, ["check", *arguments])


def report(folder, files, *options):
    for name, text in files.items():
        (folder / name).write_text(text)
    done = check(*files, "--html", "report.html", *options)
    assert done.exit_code == 0, done.output
    return html.fromstring((folder / "report.html").read_text())


def rows(page):
    return [[" ".join(cell.text_content().split()) for cell in row] for row in page.iter("tr")]


def slogans(text, **details):
    """What a model would give if it flagged each "Onward!"."""
    starts = [at for at in range(len(text)) if text.startswith("Onward!", at)]
    findings = [
        Finding(at, at + 7, "Onward!", "slogan", "Slogan", 0.9, "Why.", "Ask?", [], details)
        for at in starts
    ]
    return [(Document.of_file(text), Result(findings))]


def rendered(**sources):
    model = ModelInfo("debate", "1", "cpu")
    return html.fromstring(render_report(list(sources.items()), model, "balanced"))


def test_prose_is_highlighted_and_stays_text(folder):
    name = '"><img src=x onerror=alert(1)>\udcff.txt'
    text = f"😀 <script>alert(1)</script> {PLAIN}\n\nNote: {PLAIN}\n\n{FALLACY}"
    page = report(folder, {name: text, "german.txt": GERMAN})
    assert page.xpath("//main//mark/text()") == [FALLACY]
    assert "Ask:" in page.find_class("card")[0].text_content()
    assert page.find_class("words")[0].text + FALLACY == text
    assert name[:-5] in page.text_content() and "not in English" in page.text_content()
    assert not page.xpath("//script | //img | //link | //table")
    assert all(page.get_element_by_id(to[1:]) is not None for to in page.xpath("//@href"))


def test_a_table_is_shown_by_row(folder):
    page = report(folder, {"a.csv": f'id,text\n1,{PLAIN}\n2,"{FALLACY}"\n'}, "--json")
    assert page.xpath("//div[@class='passage'][.//mark]/h3/bdi/text()") == ["Line 3"]


def test_a_transcript_is_shown_by_turn_and_few_words_get_no_rate(folder):
    page = report(folder, {"debate.txt": SHORT_DEBATE})
    assert page.xpath("//div[@class='passage']/h3/bdi/text()") == ["MODERATOR", "NORTH", "SOUTH"]
    assert ["NORTH", "28", "(1)", "too few words", "(1)"] in rows(page)
    assert not page.xpath("//svg")


def test_transcripts_are_compared_per_thousand_words_on_one_scale():
    first = f"NORTH: {TEN_WORDS * 49}{'Onward! ' * 4}\nSOUTH: Onward!\nNORTH: {'Yes. ' * 6}"
    second = f"EAST: {TEN_WORDS * 99}{'Onward! ' * 2}{'Yes. ' * 8}\nWEST: {TEN_WORDS * 30}"
    page = rendered(first=slogans(first), second=slogans(second))
    assert rows(page)[1:] == [
        ["first"],
        ["NORTH", "500", "8.0 (4)", "3.1 to 20.6", "8.0 (4)"],
        ["SOUTH", "1", "(1)", "too few words", "(1)"],
        ["second"],
        ["EAST", "1,000", "2.0 (2)", "0.5 to 7.3", "2.0 (2)"],
        ["WEST", "300", "0.0 (0)", "0.0 to 12.8", "0.0 (0)"],
    ]
    north, east, west = map(float, page.xpath("//g[@class='total']/rect/@width"))
    assert north == 4 * east > west == 0


def test_details_are_shown_in_the_report_and_the_terminal(capsys):
    results = slogans("NORTH (<b>): Onward!", speaker="<i>\x1bNORTH", component="claim")
    page = rendered(speech=results)
    assert [item.text_content() for item in page.find_class("details")[0]] == [
        "Speaker <i> NORTH",
        "Component claim",
    ]
    print_report("speech", results)
    assert "Speaker: <i>NORTH · Component: claim" in capsys.readouterr().out


def test_only_a_transcript_gets_the_hint(folder):
    (folder / "debate.txt").write_text(SHORT_DEBATE)
    (folder / "notes.txt").write_text(f"{PLAIN} {PLAIN}\n\nNote: {PLAIN}\n\nWarning: it rained.")
    assert "--model debate --html report.html" in check("debate.txt").stderr
    assert check("debate.txt", "--json").stderr == check("notes.txt").stderr == ""


def test_the_report_replaces_only_a_report(folder):
    report(folder, {"a.txt": PLAIN})
    assert report(folder, {"b.txt": FALLACY}).xpath("//main//mark")
    assert "not a Fallax report" in check("--html", "a.txt", "b.txt").output
    assert (folder / "a.txt").read_text() == PLAIN
    assert "no such folder" in check("a.txt", "--html", "missing/report.html").output


def test_a_plain_check_does_not_load_the_templates(folder):
    (folder / "debate.txt").write_text(SHORT_DEBATE)
    program = "from fallax.cli import main; main(['check', 'debate.txt'])"
    command = [sys.executable, "-X", "importtime", "-c", program]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "onnxruntime" in imports and "jinja2" not in imports
