/** Which of a page's visible text is read. */

import type { Passage } from "./passage";
import type { Span } from "./text";

export interface Filter {
  skips(element: Element, isBlock: boolean): boolean;
  /** The part of a text node to read. */
  span(node: Text): Span;
  keeps(passage: Passage): boolean;
}

// Listings and editors that are built without `pre`.
const LISTINGS = `
  [role=code], .blob-code, .react-code-lines, .react-code-text, .diff-text, .hljs:not(code),
  .syntaxhighlighter, .dp-highlighter, .ace_editor, .ace_static_highlight,
  .cm-editor, .CodeMirror, .monaco-editor`;

// An editor's preview is a copy of what the reader is writing.
const DRAFTS = `
  .wmd-preview, .js-preview-body, #wikiPreview, [class*=editor-preview i],
  form [class*=preview i], form [id*=preview i]`;

const NOT_PROSE = `
  nav, [role=navigation], [role=menu], [role=menubar], [role=tablist], [role=toolbar],
  search, [role=search], [role=contentinfo], footer:not(:is(article, main, section, li) *),
  pre, math, rt, ${LISTINGS}, ${DRAFTS},
  button, label, output, [role=textbox], [role=combobox], [role=listbox],
  [contenteditable]:not([contenteditable=false]), [aria-hidden=true]`;

const CODE = new Set(["code", "kbd", "samp"]);

export const wholePage: Filter = {
  skips: (element, isBlock) =>
    // A form's field named "matches" would shadow the method.
    Element.prototype.matches.call(element, NOT_PROSE) ||
    (CODE.has(element.localName) && (isBlock || !isOneWord(element))) ||
    document.designMode === "on",
  span: (node) => ({ start: 0, end: node.length }),
  keeps: ({ prose, text, pieces }) => (prose || !pieces[0]?.setting.inMenu) && /\p{L}/u.test(text),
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
  const root = range.commonAncestorContainer.getRootNode();
  return {
    // A range knows only its own tree. The way to slotted text leads through another.
    skips: (element) => element.getRootNode() === root && !range.intersectsNode(element),
    span(node) {
      if (node.getRootNode() !== root) {
        return { start: 0, end: enclosesHostOf(node, range) ? node.length : 0 };
      }
      const end = node === range.endContainer ? range.endOffset : node.length;
      const start = node === range.startContainer ? range.startOffset : 0;
      return { start, end: range.intersectsNode(node) ? end : start };
    },
    keeps: () => true,
  };
}

/** Whether the range takes in the whole of a component that holds the node. */
function enclosesHostOf(node: Node, range: Range): boolean {
  const root = node.getRootNode();
  if (!(root instanceof ShadowRoot)) return false;
  const { host } = root;
  if (!range.intersectsNode(host)) return enclosesHostOf(host, range);
  return !host.contains(range.startContainer) && !host.contains(range.endContainer);
}

/** A single term is part of its sentence, which would not make sense without it. */
function isOneWord({ textContent, parentNode }: Element): boolean {
  return /^\S{1,30}$/.test(textContent) && parentNode?.textContent?.trim() !== textContent;
}
