"""HTML: articles and comments are read; navigation, code, forms and hidden text are not."""

import re
from collections.abc import Iterator

from lxml import etree

from fallax.documents.document import Document
from fallax.errors import InputError

_UNREAD = """
    //title | //script | //style | //noscript | //template | //svg | //pre | //nav | //button
    | //select | //textarea | //*[@hidden or @role = 'navigation']
    | //*[contains(translate(@style, ' ', ''), 'display:none')] | /html/body/footer
"""
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "dd", "div", "dt", "figcaption", "footer"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "p", "section", "td", "th"),
    *("caption", "center", "details", "legend", "ol", "summary", "table", "ul"),
}
_PARAGRAPH_BREAK = "\n\n"
_BLANKS = re.compile(r"\s+")


def read_html(source: str) -> Document:
    """Offsets refer to the page's text, and lines to its source."""
    pieces: list[str] = []
    lines, length = [(0, 1)], 0
    for piece, line in _pieces(_parse(source)):
        if piece == "\n" and pieces[-1:] == ["\n"]:
            piece = _PARAGRAPH_BREAK
        if not pieces or pieces[-1][-1].isspace() and piece != _PARAGRAPH_BREAK:
            piece = piece.lstrip()
        if piece and (piece != _PARAGRAPH_BREAK or pieces[-1] != piece):
            pieces.append(piece)
            lines.append((length, line))
            length += len(piece)
    text = "".join(pieces)
    return Document(text, text, lines)


def _parse(source: str) -> etree._Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    # Browsers read on past these tags, and this parser would stop.
    source = re.sub(r"(?i)</(?:body|html)>", "", source)
    root = etree.fromstring(f"<html>{source}".encode(), parser)
    # At its depth limit the parser drops the rest of the page without raising.
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InputError("the HTML is nested too deeply to read.")
    for element in root.xpath(_UNREAD):
        element.clear(keep_tail=True)
    return root


def _pieces(root: etree._Element) -> Iterator[tuple[str, int]]:
    line = 1
    for event, element in etree.iterwalk(root, events=("start", "end")):
        line = max(line, element.sourceline or 0)
        if element.tag in _BLOCKS:
            yield _PARAGRAPH_BREAK, line
        elif element.tag == "br" and event == "start":
            yield "\n", line
        for part in ((element.text if event == "start" else element.tail) or "").splitlines(True):
            yield _BLANKS.sub(" ", part), line
            line += part.endswith("\n")
