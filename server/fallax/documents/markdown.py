"""Markdown: its prose is read in place, so that offsets point into the file."""

import html
import re

from markdown_it import MarkdownIt

from fallax.documents.document import Document

_IGNORED = "\u200b"
_FRONT_MATTER = re.compile(r"\A---\r?\n[\w-]+:.*\n(?:[ \t]*\S.*\n)*?(?:---|\.\.\.)\r?\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_MARKUP = re.compile(
    r"^[ \t>]*(?:(?:#+ |[-*+] |\d+[.)] )|(?<=[ \t>]))"
    r"|(?P<gap>\||<br ?/?>)|(?P<entity>&#?\w{1,8};)"
    r"|!\[[^\][]*\]\([^()]*\)|\[(?=[^\][]*\][(\[])|\]\([^()]*\)|\]\[[^\][]*\]"
    r"|</?[a-z]\w*(?: [\w-]+=[^<>]*| ?/)?>|[`*]|~~|\b_+|(?<!_)_+\b"
)


def read_markdown(text: str) -> Document:
    body = _FRONT_MATTER.sub(lambda match: _blank(match[0]), text)
    lines = _LINE.findall(body)
    readable = [_blank(line) for line in lines]
    for token in MarkdownIt().disable("inline").parse(body):
        if token.map and _is_prose(token.type, token.content):
            first, end = token.map
            block = _COMMENT.sub(lambda match: _blank(match[0]), "".join(lines[first:end]))
            masked = "".join(_MARKUP.sub(_mask, line) for line in _LINE.findall(block))
            # Every heading, item and paragraph ends here, whether or not a blank line follows.
            readable[first:end] = [re.sub(r"[\r\n]\Z", "\u2029", masked), *[""] * (end - first - 1)]
    return Document.of_file(text, "".join(readable))


def _is_prose(kind: str, content: str) -> bool:
    is_code = re.match(r"\s*<(?:pre|script|style)", content)
    return kind == "inline" or (kind == "html_block" and not is_code)


def _blank(text: str) -> str:
    return re.sub(r"[^\r\n]", " ", text)


def _mask(markup: re.Match[str]) -> str:
    kept = " " if markup["gap"] else html.unescape(markup["entity"] or "")
    return kept.ljust(len(markup[0]), _IGNORED)
