/**
 * Clocks and counters change only in their digits, which is no reason to check them again.
 *
 * They are known by their text, since a page may replace the element at every tick.
 */
export class Tickers {
  private readonly watched = new Set<string>();
  private readonly shapes = new Set<string>();

  /** For a text in which nothing was found. */
  watch(text: string): void {
    if (/\d/.test(text)) this.watched.add(text);
  }

  /** Once a watched text has left the page, the same words with other digits are its next tick. */
  follow(texts: string[]): void {
    const shown = new Set(texts);
    for (const text of this.watched) {
      if (shown.has(text)) continue;
      this.watched.delete(text);
      this.shapes.add(shapeOf(text));
    }
  }

  has(text: string): boolean {
    return this.shapes.has(shapeOf(text));
  }
}

function shapeOf(text: string): string {
  return text.replace(/\d+/g, "0");
}
