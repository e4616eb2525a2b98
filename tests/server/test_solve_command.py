import json
import random
from itertools import permutations

import pytest
from click.testing import CliRunner
from support import run_fallax

from fallax.cli import main

# 1 and 2 attack each other, 2 attacks 3, and 3 attacks itself.
AF = "p af 3\n1 2\n2 1\n2 3\n3 3\n"
ANSWER = {
    "credulous": {
        "complete": ["1", "2"],
        "preferred": ["1", "2"],
        "stable": ["2"],
        "semi-stable": ["2"],
        "stage": ["2"],
    },
    "sceptical": {
        "complete": [],
        "preferred": [],
        "stable": ["2"],
        "semi-stable": ["2"],
        "stage": ["2"],
    },
}
SPELLINGS = [
    (".af", AF),
    (".I23", "\ufeff# note\r\n p  af 3 # three\r\n\r\n1\t2\r\n1 2\r\n2 1 # back\r\n2 3\r\n3 3"),
    (".apx", "arg(1).\narg(2).\narg(3).\natt(1,2).\natt(2,1).\natt(2,3).\natt(3,3).\n"),
    (".apx", '% note\natt( 1 , 2 ). att(2,1).att(2,3). % x\narg("1"). arg(2). arg(3).att(3,3).'),
    (".tgf", "1\n2\n3\n#\n1 2\n2 1\n2 3\n3 3\n"),
    (".tgf", "1 First one\r2 Second\r3\r#\r1 2 rebuts\r2 1\r2 3\r3 3\r"),
]


@pytest.fixture
def solve(tmp_path):
    def run(content, *options, suffix=".af"):
        path = tmp_path / f"framework{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(main, ["solve", str(path), *options])

    return run


def rows(result):
    return [line.split() for line in result.stdout.splitlines()]


def test_standard_input_gives_the_contracts_json(tmp_path):
    result = run_fallax("solve", "-", "--json", stdin=AF, home=tmp_path)
    assert (result.returncode, json.loads(result.stdout)) == (0, ANSWER)


@pytest.mark.parametrize(("suffix", "text"), SPELLINGS)
def test_each_format_is_read_with_or_without_its_suffix(solve, suffix, text):
    assert json.loads(solve(text, "--json", suffix=suffix).stdout) == ANSWER
    assert json.loads(solve(text, "--json", suffix=".txt").stdout) == ANSWER


@pytest.mark.parametrize(
    ("suffix", "content", "message"),
    [
        (".af", " \n", "is empty"),
        (".af", "# note\n1 2\n", "Line 2: expected `p af N`"),
        (".af", "p af 2\n\n0 1\n", "Line 3: '0' is not an argument. Arguments are numbered from 1"),
        (".af", "p af 2\n1 3\n", "Line 2: '3' is not an argument"),
        (".af", "p af 3\n1 2 3\n", "Line 2: expected an attacker, a space and its target"),
        (".af", "p af 99999999999\n", "Line 1: the limit is 1,000,000 arguments"),
        (".af", b"p af 1\n# caf\xe9\n", "Line 2: this is not UTF-8"),
        (".apx", "arg(a).\natt(a,b).\n", "Line 2: 'b' is not an argument"),
        (".apx", "arg(a).\narg(b). support(a,b).\n", "Line 2: expected `arg(a).`"),
        (".tgf", "a\nb\na b\n", "Line 3: expected a new name"),
        (".tgf", "a\nb\n", "Line 2: the file ends with no `#`"),
        (".tgf", "# note\na\n#\n", "Line 1: expected a name"),
        (".tgf", "a\n#\na\n", "Line 3: expected an attacker"),
        (".txt", "Dear reader\n", "Line 1: expected `p af N` (.af), `arg(a).` (.apx)"),
    ],
)
def test_a_bad_file_gets_an_error_that_says_where(solve, suffix, content, message):
    result = solve(content, suffix=suffix)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_an_oversized_file_is_refused(solve):
    assert "over the limit of 100 MB" in solve(bytes(100_000_001)).stderr


def test_the_table_groups_arguments_with_the_same_answers(solve):
    table = rows(solve("p af 4\n1 2\n2 1\n2 3\n3 3\n2 4\n"))
    assert table[0] == ["Arguments", *ANSWER["credulous"]]
    assert table[2:5] == [
        ["1,", "4", "some", "some", "none", "none", "none"],
        ["2", "some", "some", "all", "all", "all"],
        ["3", "none", "none", "none", "none", "none"],
    ]


def test_a_long_row_is_cut_short(solve):
    assert "40 and 60 more" in " ".join(solve("p af 100", "-s", "stage").stdout.split())


def test_no_stable_extension_is_stated_and_accepts_everything_sceptically(solve):
    assert "There is no stable extension." in solve("p af 2\n1 1").stdout
    assert json.loads(solve("p af 2\n1 1", "--json", "-s", "stable").stdout) == {
        "credulous": {"stable": []},
        "sceptical": {"stable": ["1", "2"]},
    }


def test_names_are_neither_markup_nor_terminal_commands(solve):
    result = solve("[bold]a\n\x1b[2Jb\n#\n", suffix=".tgf")
    assert rows(result)[2][:2] == ["[bold]a,", r"'\x1b[2Jb'"]


def test_past_the_time_limit_only_finished_answers_are_given(solve):
    # 1 defeats a hard random graph, but only a stage extension without 1 can cover 2.
    rng = random.Random(0)
    hard = range(3, 603)
    attacks = [(2, 2), (3, 2), *((1, n) for n in hard)]
    attacks += [pair for pair in permutations(hard, 2) if rng.random() < 0.04]
    text = "p af 602\n" + "".join(f"{a} {b}\n" for a, b in attacks)

    result = solve(text, "--json", "--time-limit", "5")

    document = json.loads(result.stdout)
    assert result.exit_code == 3
    assert document["timed_out"] == ["stage"]
    assert document["sceptical"]["preferred"] == ["1"]
    assert "stage" not in document["credulous"] | document["sceptical"]
    assert "time limit of 5 s passed with no answer for: stage" in result.stderr


@pytest.mark.parametrize("seconds", ["0", "nan"])
def test_the_time_limit_is_a_positive_number(solve, seconds):
    result = solve(AF, "--time-limit", seconds)
    assert result.exit_code == 2
    assert "--time-limit" in result.stderr
