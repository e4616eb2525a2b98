"""Markdown: its prose is read in place, so that offsets point into the file."""

import re

from markdown_it import MarkdownIt

from fallax.documents.document import Document

_IGNORED = "\u200b"
_FRONT_MATTER = re.compile(r"\A---\s*\n\w+:.*?\n---\s*\n", re.DOTALL)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
_MARKUP = re.compile(
    r"^[ \t>]*(?:#+ |[-*+] |\d+[.)] )?"
    r"|!\[[^\][]*\]\([^()]*\)"
    r"|\[(?=[^\][]*\][(\[])|\]\([^()]*\)|\]\[[^\][]*\]"
    r"|</?[a-z][^<>]*>|[`*|]|~~|\b_+|_+\b"
)


def read_markdown(text: str) -> Document:
    body = _FRONT_MATTER.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]), text)
    lines = _LINE.findall(body)
    readable = [re.sub(r"[^\r\n]", " ", line) for line in lines]
    for token in MarkdownIt().disable("inline").parse(body):
        if token.map and _is_prose(token.type, token.content):
            for number in range(*token.map):
                readable[number] = _MARKUP.sub(lambda m: _IGNORED * len(m[0]), lines[number])
    return Document.of_file(text, "".join(readable))


def _is_prose(kind: str, content: str) -> bool:
    hidden = re.match(r"\s*<(?:!--|pre|script|style)", content)
    return kind == "inline" or (kind == "html_block" and not hidden)
