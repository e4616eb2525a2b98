"""A thread's picture and report, from results whose every field the test chooses."""

import random
from itertools import combinations

import pytest
from lxml import etree, html

from fallax.pages.thread import render_picture, render_report
from fallax.schema import Finding, ModelInfo
from fallax.thread_schema import CAVEAT, STANCES, Attack, PostReading, ThreadResult, Veracity

HOSTILE = "</title></svg><script>alert(1)</script>\"'><img src=x onerror=alert(1)>]]>{{7*7}}&amp;"


def post(id, parent, stance="comment", text="Words.", quote=None, standing="stands", author=None):
    start = text.index(quote or "")
    findings = [
        Finding(start, start + len(quote), quote, "straw_man", "Straw man", 0.9, "Why.", "Ask?", [])
        for quote in filter(None, [quote])
    ]
    parent = None if parent is None else str(parent)
    return PostReading(str(id), parent, text, author, stance, False, standing, [], [], 1, findings)


def result(posts, attacks=(), notes=()):
    return ThreadResult(
        summary="A summary.",
        caveat=CAVEAT,
        veracity=Veracity("false", 0.2),
        contested_by=[reply.id for reply in posts[1:] if reply.stance == "deny"],
        posts=posts,
        scheme="deny",
        attacks=list(attacks),
        partial=False,
        notes=list(notes),
        models=[ModelInfo("thread", "1", "cpu")],
    )


def tree(size, parent_of):
    chance = random.Random(size)
    replies = [post(n, parent_of(n, chance), chance.choice(STANCES)) for n in range(1, size)]
    return [post(0, None), *replies]


def picture(thread):
    return etree.fromstring(render_picture(thread))


def boxes(svg):
    for link in svg.findall(".//{*}a")[1:]:
        x, y = map(int, link[0].get("transform").removeprefix("translate(")[:-1].split())
        box = link.find(".//{*}rect")
        yield x, y, x + int(box.get("width")), y + int(box.get("height"))


SHAPES = {
    "flat": lambda number, chance: 0,
    "chain": lambda number, chance: number - 1,
    "one wide branch": lambda number, chance: min(number - 1, 1),
    "mixed": lambda number, chance: chance.choice([0, number - 1, chance.randrange(number)]),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [1, 31, 200])
def test_every_post_is_drawn_clear_of_the_others(shape, size):
    drawn = list(boxes(picture(result(tree(size, SHAPES[shape])))))
    assert len(drawn) == size - 1
    assert all(right < 930 for _, _, right, _ in drawn)
    for a, b in combinations(drawn, 2):
        assert a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1]


@pytest.mark.parametrize("shape", ["flat", "chain"])
def test_a_huge_thread_is_cut_down_but_keeps_its_fallacies(shape):
    posts = [*tree(9_999, SHAPES[shape]), post("last", 9_998, quote="Words.")]
    svg = picture(result(posts))
    words = " ".join(svg.itertext())
    assert int(svg.get("height")) < 2000
    assert "400 of 9,999" in words and "Possible straw man" in words


def test_attacks_are_drawn_between_groups_and_dashed_unless_they_hold_for_all():
    deniers, supporters = [f"d{n}" for n in range(300)], [f"s{n}" for n in range(300)]
    posts = [post(0, None), *(post(n, 0, "deny") for n in deniers)]
    posts += [post(name, 0, "support") for name in supporters]
    attacks = [Attack(deniers, ["0", *supporters]), Attack(["s1"], ["d1", "d2"])]
    arcs = picture(result(posts, attacks)).xpath("//*[starts-with(@class, 'attack ')]")
    assert {arc[0].text: "stroke-dasharray" in arc[1].attrib for arc in arcs} == {
        "300 attacks by denials on the claim": False,
        "90,000 attacks by denials on supporting replies": False,
        "2 attacks by supporting replies on denials": True,
    }


def test_the_report_links_the_picture_and_those_who_contest_to_the_posts():
    posts = [
        post("a", None, text="The claim.", standing="defeated"),
        post("c", "b", text="😀 Before. So you hate trees? After.", quote="So you hate trees?"),
        post("b", "a", "deny", "No.", author="doubter"),
    ]
    page = html.fromstring(render_report(result(posts, notes=["A note."])))
    texts = [page.get_element_by_id(link[1:]) for link in page.xpath("//svg//a/@href")]
    assert [text.find_class("words")[0].text for text in texts] == [
        "The claim.",
        "No.",
        "😀 Before. ",
    ]
    assert page.xpath("//main//mark/text()") == ["So you hate trees?"]
    [contester] = page.xpath("//dt[.='Contested by']/following-sibling::dd[1]/a")
    assert (contester.text_content(), contester.get("href")) == ("#1 doubter", "#post-1")
    facts = page.find_class("facts")[0].text_content()
    assert all(part in facts for part in ("Leans false", CAVEAT, "A note."))


def test_hostile_posts_ids_and_authors_stay_text():
    posts = [
        post(HOSTILE, None, text=f"{HOSTILE}\x00\x1b\uffff", author=HOSTILE),
        post(1, HOSTILE, "deny", HOSTILE, quote=HOSTILE, author=f"\x08{HOSTILE}"),
    ]
    thread = result(posts, [Attack(["1"], [HOSTILE])], [HOSTILE])
    for root in (picture(thread), html.fromstring(render_report(thread))):
        assert HOSTILE in "".join(root.itertext())
        assert not root.xpath("//*[local-name()='script' or local-name()='img'] | //@onerror")
        assert all(link.startswith("#post-") for link in root.xpath("//@href | //@src"))
