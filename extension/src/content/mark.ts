import type { Finding } from "../shared/api";
import type { Passage, Piece } from "./passage";
import { overlap, quotations, type Span, tidy, untidy } from "./text";

/** A finding at its place in the page. */
export interface Mark {
  /** Stays the same when the page is read again, and is unique across frames. */
  id: string;
  finding: Finding;
  quoted: boolean;
  /** Empty for text that no range can reach, such as a selection in a form field. */
  ranges: Range[];
  block: Element | undefined;
  /** The parents of its text nodes. */
  holders: Node[];
}

const nodeIds = new WeakMap<object, string>();

/** Undefined if the finding's quote is not, or is no longer, at that place. */
export function locate(passage: Passage, finding: Finding): Mark | undefined {
  const span = untidy(passage.raw, finding);
  if (tidy(passage.raw.slice(span.start, span.end)) !== finding.quote) return undefined;
  const pieces = passage.pieces.filter((piece) => overlap(piece, span));
  if (!pieces.every((piece) => isUnchanged(piece, passage))) return undefined;
  const ranges = rangesOver(pieces, span);
  const place = `${idOf(ranges[0]?.startContainer ?? passage)}:${ranges[0]?.startOffset ?? span.start}`;
  return {
    id: `${place}:${finding.fallacy}`,
    finding,
    quoted: isQuoted(passage, span),
    ranges,
    block: pieces[0]?.setting.block,
    holders: pieces.flatMap(({ node }) => node.parentNode ?? []),
  };
}

export function boxesOf(mark: Mark): DOMRect[] {
  return mark.ranges.flatMap((range) => Array.from(range.getClientRects()));
}

function isUnchanged({ node, offset, start, end }: Piece, { raw }: Passage): boolean {
  const now = node.data.slice(offset, offset + end - start);
  return node.isConnected && now.replace(/\s/g, " ") === raw.slice(start, end).replace(/\s/g, " ");
}

function rangesOver(pieces: Piece[], span: Span): Range[] {
  const ranges: Range[] = [];
  for (const { node, offset, start, end, afterGap } of pieces) {
    let range = ranges.at(-1);
    // A range cannot cross into or out of a shadow root.
    if (!range || afterGap || range.endContainer.getRootNode() !== node.getRootNode()) {
      range = new Range();
      range.setStart(node, offset + Math.max(0, span.start - start));
      ranges.push(range);
    }
    range.setEnd(node, offset + Math.min(end, span.end) - start);
  }
  return ranges;
}

/** By the greater part, since a finding often takes in the "she said" as well. */
function isQuoted({ raw, pieces }: Passage, span: Span): boolean {
  const isMostlyIn = (spans: Span[]) =>
    2 * spans.reduce((sum, other) => sum + overlap(span, other), 0) > span.end - span.start;
  return isMostlyIn(pieces.filter((piece) => piece.setting.quoted)) || isMostlyIn(quotations(raw));
}

function idOf(node: object): string {
  const id = nodeIds.get(node) ?? Math.random().toString(36).slice(2);
  nodeIds.set(node, id);
  return id;
}
