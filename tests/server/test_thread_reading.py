"""Threads through the Python API, with the shipped models."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FALLACY, GERMAN

from fallax import Analyzer, InputError
from fallax.argumentation import Framework, solve
from fallax.thread_schema import STANCES, Post
from fallax.threads.analyzer import ThreadAnalyzer
from fallax.threads.graph import ThreadGraph
from fallax.threads.schemes import RULES, parse_scheme
from fallax.threads.tree import build_thread

CLAIM = Post("c", None, "The old harbour bridge has collapsed, and the whole centre is closed.")
DENIAL = "That's false. I drove over it ten minutes ago, and the photo is from another city."
QUERY = "Where did you hear this? Is there a source?"
CHATTER = "I really need more coffee this morning."


@pytest.fixture(scope="module")
def read():
    threads, fallacies = ThreadAnalyzer(), Analyzer()
    return lambda *posts, **options: threads.analyze(build_thread(posts), fallacies, **options)


def pairs(result):
    return {pair for a in result.attacks for pair in itertools.product(a.attackers, a.targets)}


def test_stances_are_predicted_unless_given(read):
    result = read(
        CLAIM,
        Post("d", "c", DENIAL),
        Post("q", "c", QUERY),
        Post("n", "c", CHATTER),
        Post("g", "c", DENIAL, stance="support"),
    )
    assert [post.stance for post in result.posts[1:]] == ["deny", "query", "comment", "support"]
    assert [post.stance_given for post in result.posts[1:]] == [False, False, False, True]
    assert result.contested_by == ["d"]
    assert "not a fact check" in result.caveat and 0 < result.veracity.probability_true < 1


def test_a_reply_has_its_own_fallacies_and_not_its_parents(read):
    result = read(CLAIM, Post("f", "c", FALLACY), Post("r", "f", CHATTER))
    assert [bool(post.findings) for post in result.posts] == [False, True, False]


@pytest.mark.parametrize(
    ("scheme", "attacks", "standings"),
    [
        ("deny", "dc ec", "defeated stands stands stands stands"),
        ("deny,defend", "dc ec cd ce", "contested contested stands contested stands"),
        ("deny,rebut", "dc ec sd se", "stands defeated stands defeated stands"),
        ("deny,undermine", "dc ec ds es", "defeated stands defeated stands stands"),
        ("deny,rebut,branch", "dc ec sd", "defeated defeated stands stands stands"),
        ("rebut,neutral-support", "sd se nd ne", "stands defeated stands defeated stands"),
        ("deny,neutral-deny", "dc ec nc", "defeated stands stands stands stands"),
        ("deny,neutral-loop", "dc ec nn", "defeated stands stands stands defeated"),
    ],
)
def test_each_scheme_makes_its_own_graph(read, scheme, attacks, standings):
    replies = [("d", "c", "deny"), ("s", "d", "support"), ("e", "c", "deny"), ("n", "c", "query")]
    posts = [CLAIM, *(Post(name, parent, "Hm.", stance=stance) for name, parent, stance in replies)]
    result = read(*posts, scheme=scheme)
    assert pairs(result) == {tuple(pair) for pair in attacks.split()}
    assert [post.standing for post in result.posts] == standings.split()
    assert result.veracity == read(*posts).veracity


def test_a_post_that_could_not_be_read_attacks_nothing(read):
    result = read(CLAIM, Post("x", "c", ""), Post("g", "c", GERMAN), scheme="deny,neutral-deny")
    assert not result.attacks and [p.skipped for p in result.posts[1:]] == [
        "deleted",
        "not_english",
    ]


def test_strength_falls_with_each_objection_though_acceptance_does_not(read):
    def claim(objections):
        denials = (Post(str(n), "c", "No.", stance="deny") for n in range(objections))
        return read(CLAIM, *denials, scheme="deny").posts[0]

    assert (claim(1).strength, claim(3).strength) == (0.5, 0.25)
    assert claim(1).credulous == claim(3).credulous == []


@pytest.mark.parametrize(
    "posts",
    [
        [CLAIM],
        [CLAIM, Post("x", "c", "[deleted]")],
        [CLAIM, Post("g", "c", GERMAN)],
        [Post("c", None, "[removed]"), Post("d", "c", DENIAL)],
        [Post("c", None, "Die alte Hafenbrücke ist eingestürzt, und die Innenstadt ist gesperrt.")]
        + [Post("d", "c", DENIAL)],
    ],
)
def test_with_nothing_to_weigh_the_claim_is_unverified(read, posts):
    veracity = read(*posts).veracity
    assert (veracity.label, veracity.probability_true) == ("unverified", 0.5)


@pytest.mark.parametrize("scheme", ["", "denies", "neutral-deny,neutral-loop"])
def test_a_bad_scheme_is_refused(read, scheme):
    with pytest.raises(InputError, match="scheme"):
        read(CLAIM, scheme=scheme)


@given(
    st.lists(st.tuples(st.sampled_from(STANCES), st.integers(1, 3)), min_size=1, max_size=9),
    st.sets(st.sampled_from(list(RULES)[:5]), min_size=1),
    st.sampled_from(["deny", *list(RULES)[5:]]),
)
def test_merged_classes_give_what_the_whole_graph_gives(posts, rules, neutral):
    graph = ThreadGraph(*zip(*posts, strict=True), parse_scheme(",".join({*rules, neutral})))
    attacks = [pair for group in graph.attacks for pair in itertools.product(*group)]
    matrix = np.zeros((len(posts), len(posts)))
    for attacker, target in attacks:
        matrix[target, attacker] = 1
    assert graph.accepted == solve(Framework.from_attacks(graph.framework.names, attacks)).accepted
    assert graph.strengths == pytest.approx(1 / (1 + matrix @ graph.strengths), abs=1e-4)
    np.fill_diagonal(matrix, 0)
    values = np.arange(len(posts), dtype=np.float32)
    assert graph.classes.received(values) == pytest.approx(matrix @ values)
