"""Loaders for RumourEval 2019 and PHEME: threads whose claims people checked."""

import hashlib
import html
import json
import re
import tarfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec

from fallax.errors import SetupError
from fallax.thread_schema import STANCES, Post, Stance, Verdict
from fallax.threads.tree import Thread, build_thread, is_deleted
from fallax.threads.wording import stance_inputs
from fallax_exporter.data.corpus import CORPUS
from fallax_exporter.data.example import Example, Split
from fallax_exporter.data.sources import SOURCES, archive_path

_KEYS = {"train": "train-key.json", "dev": "dev-key.json", "test": "final-eval-key.json"}
_THREAD_FILE = re.compile(
    r"(?P<folder>.*/(?P<id>[^/]+))/"
    r"(?:(?:source-tweets?|replies|reactions)/(?P<post>[^./]+)|(?P<about>structure|annotation))\.json"
)


class Rumour(NamedTuple):
    thread: Thread
    verdict: Verdict
    event: str
    story: str
    """Threads of one story share a verdict, so they must stay on one side of any split."""


class _Folder(NamedTuple):
    posts: dict[str, tuple[str, str | None]]
    """Each post's text, and the parent that it names."""
    about: dict[str, Any]


def rumoureval(split: Split) -> list[Rumour]:
    return _rumoureval()[split]


def stances(split: Split) -> Iterator[Example]:
    return _stance_examples(rumour.thread for rumour in rumoureval(split))


def written_stances(split: Split) -> Iterator[Example]:
    """The project's own threads. RumourEval's replies seldom confirm a claim at first hand."""
    lines = (CORPUS / "threads.jsonl").read_bytes() if split == "train" else b""
    return _stance_examples(map(build_thread, msgspec.json.Decoder(list[Post]).decode_lines(lines)))


def _stance_examples(threads: Iterable[Thread]) -> Iterator[Example]:
    for thread in threads:
        for post, (text, context) in zip(thread.posts, stance_inputs(thread), strict=True):
            if post.stance and not is_deleted(post):
                labels = () if post.stance == STANCES[0] else (post.stance,)
                yield Example(text, labels, context=context)


@cache
def _rumoureval() -> dict[str, list[Rumour]]:
    folders, others = _read_archive("rumoureval2019")
    # Two folders repeat part of the test set.
    paths = {path.rpartition("/")[2]: path for path in folders if "twitter-eval-data" not in path}
    splits: dict[str, list[Rumour]] = {}
    for split, file in _KEYS.items():
        key, splits[split] = others[file], []
        for name, verdict in sorted(key["subtaskbenglish"].items()):
            thread = _thread(name, folders[paths[name]], key["subtaskaenglish"])
            event = name if "reddit-" in paths[name] else paths[name].split("/")[-2]
            splits[split].append(Rumour(thread, verdict, event, name))
    _verify("rumoureval2019", [rumour for rumours in splits.values() for rumour in rumours])
    return splits


@cache
def pheme() -> list[Rumour]:
    rumours = []
    for path, folder in _read_archive("pheme")[0].items():
        *_, event, kind, name = path.split("/")
        if kind == "rumours":
            marks = folder.about["annotation"]
            # The marks are a mix of numbers and strings.
            false, true = (int(marks.get(mark, 0)) for mark in ("misinformation", "true"))
            verdict: Verdict = "false" if false else "true" if true else "unverified"
            event = event.removesuffix("-all-rnr-threads")
            rumours.append(Rumour(_thread(name, folder, {}), verdict, event, marks["category"]))
    rumours.sort(key=lambda rumour: rumour.thread.posts[0].id)
    _verify("pheme", rumours)
    return rumours


def _read_archive(name: str) -> tuple[dict[str, _Folder], dict[str, Any]]:
    folders: dict[str, _Folder] = defaultdict(lambda: _Folder({}, {}))
    keys = {}
    with tarfile.open(archive_path(name), "r|*") as archive:
        for member in archive:
            file, match = member.name.rpartition("/")[2], _THREAD_FILE.fullmatch(member.name)
            if not (match or file in _KEYS.values()) or not (stream := archive.extractfile(member)):
                continue
            content = json.loads(stream.read())
            if not match:
                keys[file] = content
            elif match["post"]:
                folders[match["folder"]].posts[match["post"]] = _text_and_parent(content)
            else:
                folders[match["folder"]].about[match["about"]] = content
    return folders, keys


def _text_and_parent(post: dict[str, Any]) -> tuple[str, str | None]:
    if "text" in post:
        return html.unescape(post["text"]), str(post.get("in_reply_to_status_id"))
    reddit = post["data"]
    if post.get("kind") == "Listing":
        reddit = reddit["children"][0]["data"]
    parts = (reddit.get(part, "") for part in ("title", "selftext", "body"))
    return html.unescape("\n\n".join(filter(None, parts))), None


def _thread(claim: str, folder: _Folder, stances: dict[str, Stance]) -> Thread:
    parents = dict(_parents(folder.about.get("structure", {}), claim))
    return build_thread(
        [
            Post(
                name,
                None if name == claim else parents.get(name) or named or claim,
                text,
                stance=stances.get(name),
            )
            for name, (text, named) in sorted(folder.posts.items())
        ]
    )


def _parents(replies: dict[str, Any], parent: str) -> Iterator[tuple[str, str]]:
    for name, further in replies.items():
        yield name, parent
        yield from _parents(further or {}, name)


def _verify(name: str, rumours: list[Rumour]) -> None:
    """An archive's bytes depend on who packed it, so the checksum is of what was read."""
    content = [
        (rumour.verdict, [(p.id, p.parent, p.text, p.stance) for p in rumour.thread.posts])
        for rumour in rumours
    ]
    digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    if (archive := SOURCES[name].archive) and digest != archive.content:
        raise SetupError(f"{archive_path(name)} holds other threads than those pinned: {digest}")
