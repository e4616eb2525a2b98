"""A stand-in for a thread on x.com. Like the real one, it draws only the rows near the screen."""

import json

CLAIM = "100"
URL = f"https://x.com/writer/status/{CLAIM}"
ROW_HEIGHT = 150

DIVIDER = "<div role=separator></div>"
DISCOVER_MORE = "<h2 role=heading>Discover more</h2>"
VIDEO = "<div data-testid=placementTracking><video></video></div>"

_PAGE = """<!doctype html><meta charset=utf-8><title>A post</title>
<style>body {{ font: 16px/1.4 sans-serif; max-width: 600px; margin: auto }}</style>
<main><div data-testid=primaryColumn><h2>Post</h2>
<section id=list style="position: relative; height: {total}px"></section></div>
<div data-testid=sidebarColumn><h2>Relevant people</h2></div></main>
<script>
const rows = {rows};
function draw() {{
    const first = Math.floor(scrollY / {height});
    const shown = rows.map((html, n) => `<div data-testid=cellInnerDiv
        style="position: absolute; top: ${{n * {height}}}px">${{html}}</div>`);
    const html = shown.slice(Math.max(first - 1, 0), first + 7).join("");
    if (html !== draw.html) list.innerHTML = draw.html = html;
}}
onscroll = draw;
draw();
</script>"""


def post(number, text, author="reader", extra=""):
    body = f"<div data-testid=tweetText><span>{text}</span></div>" if text else ""
    return f"""<article data-testid=tweet aria-labelledby=id__a>
        <div data-testid=User-Name><a href=/{author}>@{author}</a></div>{body}{extra}
        <a href=/{author}/status/{number}><time datetime=2026-05-16>16 May</time></a></article>"""


def quoted(text):
    return f"""<div aria-labelledby=id__b><div data-testid=User-Name>@other</div>
        <a href=/other/status/7><time datetime=2026-05-15>15 May</time></a>
        <div data-testid=tweetText>{text}</div></div>"""


def advert(number):
    return f"<div data-testid=placementTracking>{post(number, 'Buy our kettles.')}</div>"


def thread_page(rows):
    return _PAGE.format(rows=json.dumps(rows), height=ROW_HEIGHT, total=len(rows) * ROW_HEIGHT)


def scroll_over(page, first, last):
    for row in range(first, last, 3):
        page.evaluate("top => { scrollTo(0, top); draw() }", row * ROW_HEIGHT)
