"""How a mark looks, and when none is drawn."""

import base64
from itertools import pairwise

import pytest
from samples import FALLACY

from extension.browser import marks


def brightness_rows(browser, page):
    """The relative luminance of each pixel of the paragraph."""
    image = base64.b64encode(page.locator("p").screenshot()).decode()
    return browser.control.evaluate(
        """async (image) => {
            const bytes = Uint8Array.from(atob(image), (c) => c.charCodeAt(0));
            const bitmap = await createImageBitmap(new Blob([bytes]));
            const canvas = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
            canvas.drawImage(bitmap, 0, 0);
            return Array.from({length: bitmap.height}, (_, y) => {
                const row = canvas.getImageData(0, y, 300, 1).data;
                const light = (x, channel) => (row[4 * x + channel] / 255) ** 2.2;
                return Array.from({length: 300},
                    (_, x) => 0.2126 * light(x, 0) + 0.7152 * light(x, 1) + 0.0722 * light(x, 2));
            });
        }""",
        image,
    )


def contrast(a, b):
    return (max(a, b) + 0.05) / (min(a, b) + 0.05)


@pytest.mark.parametrize(
    ("style", "forced_colors"),
    [
        ("color: #222; background: #fff", "none"),
        ("color: #ddd; background: #121212", "none"),
        ("", "active"),
    ],
    ids=["light", "dark", "forced"],
)
def test_a_mark_is_legible_and_underlined(browser, scanned, style, forced_colors):
    # In capitals, nothing but the underline reaches below the baseline.
    shape = "font: 32px/1.5 sans-serif; white-space: nowrap; text-transform: uppercase"
    page = scanned(f"<p style='{shape}; overflow: hidden; {style}'>{FALLACY}</p>")
    assert marks(page) == [FALLACY]
    page.emulate_media(forced_colors=forced_colors)
    rows = brightness_rows(browser, page)
    middle = rows[24]
    wash = max(middle, key=middle.count)
    assert max(contrast(wash, pixel) for pixel in middle) >= 7
    crests = [
        sum(contrast(wash, a) < 2 <= contrast(wash, b) for a, b in pairwise(row))
        for row in rows[36:]
    ]
    assert max(crests) > 15


def test_a_finding_whose_quote_is_not_at_its_offsets_is_not_drawn(scanned, relay):
    relay.edit = lambda _, findings: findings[0].update(start=7)
    assert marks(scanned(f"<p>{FALLACY}</p>")) == []
