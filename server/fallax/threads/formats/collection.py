"""Gather a thread from a platform's pages, with what they say of posts that are not in them."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from fallax.documents.webpage import read_html
from fallax.errors import FallaxError, InputError, TooLargeError
from fallax.thread_schema import MAX_POSTS, MAX_THREAD_CHARACTERS, Post
from fallax.threads.tree import FIRST_POST_MISSING, Thread, build_thread

Record = dict[str, Any]

WORDLESS = "[no text]"
"""For a post that is only a picture, since one with no text at all counts as deleted."""

_PREFORMATTED = re.compile(r"(?<=<)pre\b|(?<=</)pre\b")
_QUOTATION = re.compile(r"<blockquote>\s*(?:<p>)?")


def plain_text(html: str | None) -> str:
    """Unlike a page, a post keeps its preformatted text, and marks what it quotes."""
    marked = _QUOTATION.sub(r"\g<0>&gt; ", _PREFORMATTED.sub("p", html or ""))
    return read_html(marked).text.strip()


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(filter(None, texts))


class Collection:
    def __init__(self) -> None:
        self.posts: dict[str, Post] = {}
        self.expected_ids: set[str] = set()
        self.expected_size = 0
        self.pages_continue: list[bool] = []
        """For each page of a search, whether it points to another."""
        self.shortfalls: list[str] = []
        """Why the thread is partial, in sentences for the reader."""
        self._placeholders: dict[str, Post] = {}
        self._reply_counts: Counter[str] = Counter()
        self._characters = 0

    def add(
        self, id: str, parent: str | None, text: str, author: str | None, replies: int = 0
    ) -> None:
        """Pages overlap, and a post may be edited between them, so its first copy is kept."""
        if id not in self.posts:
            self._placeholders.pop(id, None)
            self._make_room(len(text))
            self.posts[id] = _post(id, parent, text, author)
        self.expect_replies(id, replies)

    def expect(self, id: str, parent: str | None) -> None:
        """Hold the place of a post that is known to exist, in case no page has it."""
        if id not in self.posts and id not in self._placeholders:
            self._make_room(0)
            self._placeholders[id] = _post(id, parent, "", None)

    def expect_replies(self, id: str, count: int) -> None:
        self._reply_counts[id] = max(self._reply_counts[id], count)

    def cut_branches(self) -> list[str]:
        """The posts that are said to have replies, of which none is here."""
        parents = {post.parent for post in self._everything()}
        return [id for id in self.posts if self._reply_counts[id] and id not in parents]

    @contextmanager
    def keeping_what_was_read(self) -> Iterator[None]:
        try:
            yield
        except FallaxError as error:
            self.shortfalls.append(f"Reading stopped early. {error}")

    def thread(self) -> Thread:
        posts = self._everything()
        roots = [post for post in posts if post.parent is None]
        if len(roots) > 1:
            raise InputError(
                f"these posts are from {len(roots):,} conversations, as in a search or a "
                "timeline. Save one conversation, with the fields that say what each post answers."
            )
        notes = list(dict.fromkeys(self.shortfalls))
        if roots and roots[0].id not in self.posts:
            notes.append(FIRST_POST_MISSING)
        thread = build_thread(posts, bool(notes) or self._has_gaps(posts))
        return thread._replace(notes=thread.notes + notes)

    def _everything(self) -> list[Post]:
        return [*self.posts.values(), *self._placeholders.values()]

    def _has_gaps(self, posts: list[Post]) -> bool:
        replies = Counter(post.parent for post in posts)
        return (
            bool(self._placeholders)
            or len(posts) < self.expected_size
            or not self.expected_ids <= self.posts.keys()
            or any(count > replies[id] for id, count in self._reply_counts.items())
            or set(self.pages_continue) == {True}
        )

    def _make_room(self, characters: int) -> None:
        self._characters += characters
        size = len(self.posts) + len(self._placeholders)
        if size >= MAX_POSTS or self._characters > MAX_THREAD_CHARACTERS:
            raise TooLargeError(
                f"The thread is over the limit of {MAX_POSTS:,} posts "
                f"or {MAX_THREAD_CHARACTERS:,} characters."
            )


def _post(id: str, parent: str | None, text: str, author: str | None) -> Post:
    fields = {"id": id, "parent": parent, "text": text, "author": author or None}
    return msgspec.convert(fields, Post)
