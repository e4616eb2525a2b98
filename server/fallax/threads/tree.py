"""Make one tree of posts as they were found: repeated, out of order, or with gaps."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from fallax.errors import InputError, TooLargeError
from fallax.thread_schema import MAX_POSTS, MAX_THREAD_CHARACTERS, Post

CLAIM = 0
"""The claim's position among a thread's posts."""
FIRST_POST_MISSING = "The thread's first post is missing."

_TOMBSTONES = {"", "[deleted]", "[removed]"}
_SURROGATE = re.compile("[\ud800-\udfff]")


class Thread(NamedTuple):
    posts: list[Post]
    parents: list[int]
    """Each post's parent, by position. The claim is its own."""
    branches: list[int]
    """The direct reply to the claim from which each post descends."""
    partial: bool
    notes: list[str]


def is_deleted(post: Post) -> bool:
    return post.text.strip() in _TOMBSTONES


def build_thread(posts: Sequence[Post], partial: bool = False) -> Thread:
    """The claim comes first, and the other posts keep their order."""
    _check_size(posts)
    by_id = _unique(posts)
    notes = ["Only part of the thread could be read."] if partial else []
    if repeats := len(posts) - len(by_id):
        notes.append(f"Posts that were listed again are read once: {repeats}.")
    claim = _find_claim(by_id)
    if claim.parent is not None or claim.id not in by_id:
        partial = True
        notes.append(FIRST_POST_MISSING)
    by_id = {claim.id: replace(claim, parent=None)} | {
        name: post for name, post in by_id.items() if name != claim.id
    }
    if orphans := [post for post in list(by_id.values())[1:] if post.parent not in by_id]:
        partial = True
        notes.append(f"Replies to missing posts are read as replies to the claim: {len(orphans)}.")
        by_id |= {post.id: replace(post, parent=claim.id) for post in orphans}
    positions = {name: position for position, name in enumerate(by_id)}
    ordered = list(by_id.values())
    parents = [positions[post.parent or claim.id] for post in ordered]
    return Thread(ordered, parents, _branches(ordered, parents), partial, notes)


def _check_size(posts: Sequence[Post]) -> None:
    if len(posts) > MAX_POSTS:
        raise TooLargeError(f"The thread has {len(posts):,} posts, and the limit is {MAX_POSTS:,}.")
    if (size := sum(len(post.text) for post in posts)) > MAX_THREAD_CHARACTERS:
        raise TooLargeError(
            f"The posts hold {size:,} characters, and the limit is {MAX_THREAD_CHARACTERS:,}."
        )
    if all(is_deleted(post) for post in posts):
        raise InputError("The thread has no post with any text.")
    if any(_SURROGATE.search(f"{p.id}{p.parent}{p.text}{p.author}") for p in posts):
        raise InputError("A post holds half of a surrogate pair, which is not valid Unicode.")


def _unique(posts: Sequence[Post]) -> dict[str, Post]:
    by_id: dict[str, Post] = {}
    for post in posts:
        if by_id.setdefault(post.id, post) != post:
            raise InputError(f"Two different posts have the id {post.id!r}.")
    return by_id


def _find_claim(by_id: dict[str, Post]) -> Post:
    roots = [post for post in by_id.values() if post.parent is None]
    if len(roots) > 1:
        raise InputError(
            f"Posts {roots[0].id!r} and {roots[1].id!r} both have no parent. "
            "A thread has one first post."
        )
    orphans = [post for post in by_id.values() if post.parent not in by_id]
    if roots or len(orphans) == 1:
        return (roots or orphans)[0]
    if not orphans:
        raise InputError("Every post answers another, in a circle, so none makes the claim.")
    [(most_answered, _)] = Counter(post.parent for post in orphans).most_common(1)
    return Post(str(most_answered))


def _branches(posts: list[Post], parents: list[int]) -> list[int]:
    replies: list[list[int]] = [[] for _ in posts]
    for position, parent in enumerate(parents[1:], 1):
        replies[parent].append(position)
    branches = {CLAIM: CLAIM}
    reached = [CLAIM]
    for parent in reached:
        branches |= {reply: branches[parent] or reply for reply in replies[parent]}
        reached += replies[parent]
    for position, post in enumerate(posts):
        if position not in branches:
            raise InputError(f"The parents of post {post.id!r} lead in a circle, not to the claim.")
    return [branches[position] for position in range(len(posts))]
