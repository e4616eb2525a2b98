import { countWords, isProse, type Span, tidy, wholeSentences } from "./text";

/** Keeps each request short, and every quote within what a report may hold. */
const MAX_CHARACTERS = 4_000;

/** Where in the page some text stands. */
export interface Setting {
  block: Element;
  /** The comments, articles or list items that hold it, outermost first. */
  posts: readonly Element[];
  quoted: boolean;
  /** In something that looks like a menu, though it is not marked as navigation. */
  inMenu: boolean;
}

/** Part of a text node. Its span is its place in the passage's `raw`. */
export interface Piece extends Span {
  node: Text;
  offset: number;
  setting: Setting;
  /** Text that was not read lies before it, and no highlight may cover that. */
  afterGap: boolean;
}

/** A paragraph, or any other run of text that is laid out together. */
export interface Passage {
  /** What is sent. */
  text: string;
  /** The same before spaces are collapsed, so that it lines up with the nodes. */
  raw: string;
  pieces: Piece[];
  words: number;
  prose: boolean;
}

export function makePassage(raw: string, pieces: Piece[]): Passage {
  const text = tidy(raw);
  return { text, raw, pieces, words: countWords(text), prose: isProse(text) };
}

/** The length of the next passage in a text that may be too long for one. */
export function fittingLength(text: string, room = MAX_CHARACTERS): number {
  if (text.length <= room) return text.length;
  const head = text.slice(0, room);
  // With a passage already begun, ending it early is better than cutting a sentence.
  return wholeSentences(head) || (room < MAX_CHARACTERS ? 0 : head.lastIndexOf(" ") + 1 || room);
}

/** Gathers text in reading order and cuts it into passages. */
export class PassageBuilder {
  readonly passages: Passage[] = [];
  private raw = "";
  private pieces: Piece[] = [];
  private afterGap = false;

  constructor(private readonly keeps: (passage: Passage) => boolean) {}

  /** Takes as much of `text` as fits in one passage, and says how much that was. */
  add(node: Text, offset: number, text: string, setting: Setting): number {
    if (!this.raw && !text.trim()) return text.length;
    const length = fittingLength(text, Math.max(0, MAX_CHARACTERS - this.raw.length));
    if (length) {
      const start = this.raw.length;
      const { afterGap } = this;
      this.pieces.push({ node, offset, start, end: start + length, setting, afterGap });
      this.raw += text.slice(0, length);
      this.afterGap = false;
    }
    if (length < text.length) this.end();
    return length;
  }

  gap(): void {
    this.afterGap = true;
  }

  /** Two in a row are how some pages part their paragraphs. */
  lineBreak(): void {
    if (/\n *$/.test(this.raw)) this.end();
    else if (this.raw) this.raw += "\n";
  }

  end(): void {
    if (!this.raw) return;
    const passage = makePassage(this.raw, this.pieces);
    if (passage.text && this.keeps(passage)) this.passages.push(passage);
    this.raw = "";
    this.pieces = [];
  }
}
