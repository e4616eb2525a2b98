"""A thread's posts in reading order, numbered alike in the picture and the report."""

from collections import defaultdict
from typing import NamedTuple

from fallax.thread_schema import PostReading, ThreadResult


class Role(NamedTuple):
    id: str
    sign: str
    verb: str
    together: str


ROLES = {
    role.id: role
    for role in (
        Role("claim", "", "claims", "the claim"),
        Role("deny", "−", "denies", "denials"),
        Role("support", "+", "supports", "supporting replies"),
        Role("query", "?", "queries", "queries"),
        Role("comment", "•", "comments", "comments"),
    )
}


class Entry(NamedTuple):
    number: int
    """The claim's is 0."""
    parent: int
    depth: int
    role: Role
    post: PostReading

    @property
    def heading(self) -> str:
        return f"#{self.number} {self.role.verb}" if self.number else "The claim"


def outline(result: ThreadResult) -> list[Entry]:
    """Each post is followed by everything that descends from it."""
    claim, *others = result.posts
    replies = defaultdict(list)
    for post in reversed(others):
        replies[post.parent].append(post)
    entries: list[Entry] = []
    waiting = [(claim, 0, 0)]
    while waiting:
        post, parent, depth = waiting.pop()
        number = len(entries)
        entries.append(Entry(number, parent, depth, ROLES[post.stance if depth else "claim"], post))
        waiting += [(reply, number, depth + 1) for reply in replies[post.id]]
    return entries
