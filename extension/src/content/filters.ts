/** Which of a page's visible text is read. */

import type { Passage } from "./passage";
import type { Span } from "./text";

export interface Filter {
  skips(element: Element, isBlock: boolean): boolean;
  /** The part of a text node to read. */
  span(node: Text): Span;
  keeps(passage: Passage): boolean;
}

const NOT_PROSE = `
  nav, [role=navigation], [role=menu], [role=menubar], [role=tablist], [role=toolbar],
  search, [role=search], [role=contentinfo], footer:not(:is(article, main, section, li) *),
  pre, code, kbd, samp, math, rt, .cm-editor, .CodeMirror, .monaco-editor,
  button, label, output, [role=textbox], [role=combobox], [role=listbox],
  [contenteditable]:not([contenteditable=false]), [aria-hidden=true]`;

const FEWEST_WORDS = 3;

export const wholePage: Filter = {
  // A form's field named "matches" would shadow the method.
  skips: (element) =>
    Element.prototype.matches.call(element, NOT_PROSE) || document.designMode === "on",
  span: (node) => ({ start: 0, end: node.length }),
  keeps: (passage) => passage.words >= FEWEST_WORDS && (passage.prose || !isAllLinks(passage)),
};

/** A quick first pass. What lies above the screen is kept, as it may be the context. */
export const downToTheFold: Filter = {
  ...wholePage,
  skips: (element, isBlock) =>
    wholePage.skips(element, isBlock) ||
    (isBlock && element.getBoundingClientRect().top > innerHeight),
};

/** The reader chose this text, so all that can be seen of it is read. */
export function within(range: Range): Filter {
  return {
    skips: (element) => !range.intersectsNode(element),
    span(node) {
      const end = node === range.endContainer ? range.endOffset : node.length;
      const start = node === range.startContainer ? range.startOffset : 0;
      return { start, end: range.intersectsNode(node) ? end : start };
    },
    keeps: () => true,
  };
}

/** Many menus are not marked as navigation. */
function isAllLinks({ pieces, raw }: Passage): boolean {
  return pieces.every(
    ({ setting, start, end }) => setting.linked || !/\p{L}/u.test(raw.slice(start, end)),
  );
}
