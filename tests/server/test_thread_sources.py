"""Threads from files, and the tree that is made of them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from thread_files import WRITERS, bluesky, hacker_news, mastodon, own, reddit, x_v1, x_v2

from fallax.errors import InputError, TooLargeError
from fallax.settings import Settings
from fallax.thread_schema import MAX_POSTS, Post
from fallax.threads.formats import parse_thread
from fallax.threads.sources import read_thread
from fallax.threads.tree import FIRST_POST_MISSING, build_thread, is_deleted

POSTS = [
    Post("1", None, "Fish & chips cost < £5 here.", "ann"),
    Post("2", "1", "No, it's “£9” now.", "bo"),
    Post("3", "2", "Since when?", "cy"),
]


def parse(*pages):
    return parse_thread("\n".join(json.dumps(page, indent=1) for page in pages))


def outline(thread):
    pairs = zip(thread.posts, thread.parents, strict=True)
    return {(post.author, post.text, thread.posts[parent].author) for post, parent in pairs}


@st.composite
def trees(draw):
    words = st.sampled_from(["a", "&", "&amp;", "<b>", "</p>", "'", '"', "é", "😀", "&copy=1"])
    texts = draw(st.lists(st.lists(words, min_size=1, max_size=4), min_size=1, max_size=8))
    return [
        Post(str(n), str(draw(st.integers(1, n - 1))) if n > 1 else None, " ".join(text), f"u{n}")
        for n, text in enumerate(texts, 1)
    ]


@settings(max_examples=60)
@given(trees())
def test_every_format_gives_back_the_tree_that_was_saved(posts):
    for write in WRITERS:
        thread = parse(write(posts))
        assert outline(thread) == outline(build_thread(posts))
        assert (thread.partial, thread.notes) == (False, [])


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from places(value[key])


def assert_is_a_tree(thread):
    assert thread.posts[0].parent is None
    for position, post in enumerate(thread.posts[1:], 1):
        assert thread.posts[thread.parents[position]].id == post.parent
        for _ in thread.posts:
            position = position if thread.parents[position] == 0 else thread.parents[position]
        assert (thread.parents[position], thread.branches[position]) == (0, position)


@settings(max_examples=500)
@given(st.sampled_from(WRITERS), st.data())
def test_a_damaged_file_gives_a_tree_or_a_message(write, data):
    document = write(POSTS)
    holder, key = data.draw(st.sampled_from(list(places(document))))
    junk = [None, True, -1, 1.5, "", "1", "3", "\ud83d", "\0", "x" * 400, [], [1], {}, [{}], ...]
    holder[key] = data.draw(st.sampled_from(junk))
    if holder[key] is ...:
        del holder[key]
    try:
        assert_is_a_tree(parse(document))
    except InputError as error:
        assert str(error).endswith(".")


NAMES = st.sampled_from("abcdefg")


@settings(max_examples=300)
@given(st.dictionaries(NAMES, st.none() | NAMES, min_size=1))
def test_any_posts_make_a_tree_of_them_all_or_are_refused(parents):
    def circles(name):
        for _ in parents:
            name = parents.get(name)
        return name in parents

    posts = [Post(name, parent, "Text.") for name, parent in parents.items()]
    if any(map(circles, parents)) or list(parents.values()).count(None) > 1:
        with pytest.raises(InputError, match="circle|no parent"):
            build_thread(posts)
        return
    thread = build_thread(posts + posts[:1])
    assert_is_a_tree(thread)
    assert sorted(post.id for post in thread.posts if post.text) == sorted(parents)
    assert thread.partial == bool(set(parents.values()) - {None, *parents})


@pytest.mark.parametrize(
    ("name", "size", "deleted", "partial"),
    [
        ("bluesky/real_single_post", 1, 0, False),
        ("bluesky/real_with_replies", 4, 0, False),
        ("bluesky/synthetic_conversation", 6, 0, False),
        ("hackernews/item_18475438", 146, 8, False),
        ("mastodon/context_ancestors", 1, 0, True),
        ("mastodon/context_descendants", 60, 1, True),
        ("mastodon/context_with_token", 4, 1, True),
        ("reddit/comments_small", 11, 0, True),
        ("reddit/comments_with_more", 477, 6, True),
        ("reddit/morechildren", 12, 1, True),
        ("x/docs_conversation_search", 4, 1, True),
    ],
)
def test_real_responses(public_data, name, size, deleted, partial):
    thread = read_thread(str(public_data / f"thread-samples/{name}.json"), Settings.load())
    gone = sum(map(is_deleted, thread.posts))
    assert (len(thread.posts), gone, thread.partial) == (size, deleted, partial)
    for post in thread.posts:
        assert post.author or is_deleted(post) or name.startswith("reddit")
        assert not any(mark in post.text for mark in ("<p>", "<a ", "&gt;", "&#", "&quot;"))


def test_a_real_search_page_is_not_a_thread(public_data):
    with pytest.raises(InputError, match="from 100 conversations"):
        read_thread(str(public_data / "thread-samples/x/real_search_page.json"), Settings.load())


def test_our_own_json_as_people_save_it(tmp_path):
    loose = [post | {"id": int(post["id"]), "likes": 2} for post in own(POSTS)]
    loose[0]["parent"], loose[1]["parent"] = "", 1.0
    for text in [
        json.dumps({"posts": loose}),
        "\ufeff" + json.dumps(loose, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        "\n\n".join(map(json.dumps, loose)),
    ]:
        (path := tmp_path / "thread.txt").write_bytes(text.encode())
        assert read_thread(str(path), Settings.load()) == build_thread(POSTS)


def test_a_request_body_keeps_its_stances_and_says_what_it_does_not_use():
    posts = own(POSTS[:1]) + [own(POSTS)[1] | {"stance": "deny"}]
    thread = parse({"posts": posts, "partial": True, "scheme": "deny"})
    assert (thread.posts[1].stance, thread.partial) == ("deny", True)
    assert "pass --scheme" in thread.notes[-1]


def test_a_field_in_another_case_is_not_lost():
    posts = [{"id": 1, "text": "It is."}, {"id": 2, "Parent": 1, "Text": "No.", "Stance": "deny"}]
    assert parse(posts).posts[1] == Post("2", "1", "No.", stance="deny")


def test_x_pages_are_joined_and_an_unread_page_is_noticed():
    first = x_v2(POSTS[1:]) | {"meta": {"next_token": "t"}}
    first["includes"]["tweets"] = [*x_v2(POSTS[:1])["data"], {"id": "7", "conversation_id": "7"}]
    last = x_v2(POSTS[1:2]) | {"meta": {"result_count": 1}}
    last["data"][0]["text"] = "Edited since."
    assert parse(first).partial
    for thread in (parse(first, last), parse([first, last])):
        assert ([p.text for p in thread.posts], thread.partial) == ([p.text for p in POSTS], False)


def test_a_lone_reply_is_not_taken_for_the_claim():
    for page in (x_v2(POSTS[1:2]), mastodon(POSTS[:2])[0]):
        thread = parse(page)
        assert [post.text for post in thread.posts] == ["", POSTS[1].text]
        assert thread.partial and FIRST_POST_MISSING in thread.notes


def test_long_x_posts_and_unsaved_parents():
    page = x_v2(POSTS)
    page["data"][0] |= {"note_tweet": {"text": "The whole post."}, "referenced_tweets": []}
    thread = parse(page)
    assert (thread.posts[2].text, thread.posts[2].parent) == ("The whole post.", "1")
    assert thread.partial and "referenced_tweets" in thread.notes[-1]


def test_a_reply_count_above_the_replies_makes_a_thread_partial():
    pages = x_v2(POSTS), x_v1(POSTS), bluesky(POSTS), mastodon(POSTS), reddit(POSTS)
    pages[0]["data"][1]["public_metrics"] = {"reply_count": 2}
    pages[1][2]["reply_count"] = 1
    pages[2]["thread"]["post"]["replyCount"] = 2
    pages[3][1]["replies_count"] = 2
    pages[4][0]["data"]["children"][0]["data"]["num_comments"] = 3
    assert [parse(page).partial for page in pages] == [True] * 5


def test_blocked_bluesky_posts_keep_their_place_and_pictures_are_not_deleted():
    page = bluesky([*POSTS, Post("4", "1", "", "di")])
    page["thread"]["replies"].append({"uri": "5", "blocked": True})
    thread = parse(page)
    assert [(post.id, post.parent) for post in thread.posts if is_deleted(post)] == [("5", "1")]
    assert (len(thread.posts), thread.partial) == (5, True)


def test_a_reddit_stub_is_a_gap_until_it_is_expanded():
    page = reddit(POSTS)
    page[1]["data"]["children"] += [
        {"kind": "more", "data": {"parent_id": "t3_1", "children": ["4"]}}
    ]
    comment = {"kind": "t1", "data": {"id": "4", "parent_id": "t3_1", "body": "&gt; So?"}}
    expanded = parse(page, {"json": {"data": {"things": [comment]}}})
    assert parse(page).partial
    assert (expanded.posts[-1].text, expanded.partial) == ("> So?", False)


def test_markup_becomes_paragraphs_and_quotations_stay_marked():
    text = "<blockquote>\n<p>Said.</p></blockquote>One<br>two<p><i>3</i><pre><code>x &lt; y</code>"
    [post] = parse(hacker_news(POSTS[:1]) | {"title": "A & B", "text": text}).posts
    assert post.text == "A & B\n\n> Said.\n\nOne\ntwo\n\n3\n\nx < y"


def test_the_longest_chain_is_read_and_a_longer_one_refused():
    posts = [Post(str(n), str(n - 1) if n > 1 else None, "So.") for n in range(1, MAX_POSTS + 2)]
    for write in (own, x_v2):
        assert parse(write(posts[:-1])).parents[-1] == MAX_POSTS - 2
        with pytest.raises(TooLargeError, match="10,000"):
            parse(write(posts))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "no posts"),
        ('{"posts": []}', "no post with any text"),
        ('{"meta": {"result_count": 0}}', "no post with any text"),
        ('[\n{"id": 1,}]', "line 2, column 9 is not valid JSON"),
        ('["a", "b"]', "not a thread"),
        ('{"error": "NotFound"}', "not a thread"),
        ('{"url": "https://news.ycombinator.com/item?id=1"}', "in place of the file"),
        ('[{"id": 1, "text": "a"}, {"text": "b"}]', "post 2: .*`id`"),
        ('{"id": 1.4407e18, "text": "a"}', "post 1: .*`float`"),
        ('{"id": 1, "text": "a", "stance": "agree"}', "post 1: .*'agree'"),
        ('{"id": 1, "text": "a", "replies": [{"id": 2}]}', "replies inside it"),
        ('[{"id": 1, "text": "a"}, {"id": "1", "text": "b"}]', "Two different posts"),
        ('{"id": 1, "text": "\\ud83d"}', "surrogate"),
        (json.dumps([x_v2(POSTS), bluesky(POSTS)]), "record 2 is not from X"),
        pytest.param('{"id": 1, "children": [' * 50_000, "nested too deeply", id="deep"),
        pytest.param("9" * 5000, "too many digits", id="digits"),
    ],
)
def test_bad_files_get_a_clear_error(text, message):
    with pytest.raises(InputError, match=message):
        parse_thread(text)
