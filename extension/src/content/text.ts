/** String work, free of the DOM. */

export interface Span {
  start: number;
  end: number;
}

const SENTENCE_END = /[.!?…。]["'”’)\]]*(?=\s|$)/;
const UP_TO_LAST_BREAK = /^.*(?:[.!?…。]["'”’)\]]*\s|\n\n)/s;
const QUOTATION =
  /“[^”]*”?|«[^»]*»|(?<![\p{L}\p{N}])(?:"[^"]*"?|['‘]\p{L}.*?[.,!?]['’](?!\p{L}))/gsu;

/** The text as a reader sees it. The server refuses half of a surrogate pair. */
export function tidy(raw: string): string {
  return raw.replace(/ {2,}/g, " ").trim().toWellFormed();
}

/** Turns a span of code points in `tidy(raw)` into a span of UTF-16 units in `raw`. */
export function untidy(raw: string, span: Span): Span {
  let index = raw.length - raw.trimStart().length;
  let start = index;
  for (let point = 0; point < span.end && index < raw.length; point++) {
    if (point === span.start) start = index;
    const wasSpace = raw[index] === " ";
    index += (raw.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
    while (wasSpace && raw[index] === " ") index++;
  }
  return { start, end: index };
}

export function countWords(text: string): number {
  // Scripts written without spaces count by the character.
  return text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}]|[\p{L}\p{N}]\S*/gu)?.length ?? 0;
}

/** Tells running text from a byline, a menu item or a label. */
export function isProse(text: string): boolean {
  return SENTENCE_END.test(text) || countWords(text) >= 12;
}

/** The length of the longest start of `text` that is whole sentences. */
export function wholeSentences(text: string): number {
  return UP_TO_LAST_BREAK.exec(text)?.[0].length ?? 0;
}

export function quotations(text: string): Span[] {
  return Array.from(text.matchAll(QUOTATION), (match) => ({
    start: match.index,
    end: match.index + match[0].length,
  }));
}

export function overlap(a: Span, b: Span): number {
  return Math.max(0, Math.min(a.end, b.end) - Math.max(a.start, b.start));
}
