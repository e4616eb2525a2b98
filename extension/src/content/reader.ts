import type { Filter } from "./filters";
import { type Passage, PassageBuilder, type Setting } from "./passage";
import type { Work } from "./slices";
import { hidesOwnText, isHidden, isWindowShown } from "./visibility";

const POST = `article, li, [role=article], [role=comment], [itemtype$="/Comment"], .comment,
  shreddit-comment`;

const MENU_NAME = /(^|[\s_-])(nav|navbar|navigation|menu|breadcrumbs?|footer|share|toolbar)(\s|$)/i;

/** Walks the page as it is rendered, and remembers each block until told that it changed. */
export class Reader {
  private readonly known = new WeakMap<Node, Passage[]>();
  private readonly restyled = new WeakSet<Node>();

  constructor(
    private readonly filter: Filter,
    private readonly onVisit: (element: Element) => void = () => undefined,
  ) {}

  /** `deeply` is for a change, such as a new class, that can affect all that the node holds. */
  forget(node: Node, deeply: boolean): void {
    if (deeply) this.restyled.add(node);
    for (let at: Node | null = node; at; at = renderedParent(at)) this.known.delete(at);
  }

  *read(): Work<Passage[]> {
    const root = document.documentElement;
    const out = new PassageBuilder(this.filter.keeps);
    if (root && isWindowShown()) {
      const setting = { block: root, posts: [], quoted: false, inMenu: false };
      yield* this.readElement(root, setting, false, out);
    }
    return out.passages;
  }

  private *readElement(
    element: Element,
    outer: Setting,
    fresh: boolean,
    out: PassageBuilder,
  ): Work {
    yield;
    const afresh = this.restyled.delete(element) || fresh;
    const known = !afresh && this.known.get(element);
    if (known) {
      out.end();
      for (const passage of known) out.passages.push(passage);
      return;
    }
    this.known.delete(element);
    this.onVisit(element);

    const style = getComputedStyle(element);
    if (isHidden(element, style)) return out.gap();
    if (element.localName === "br") return out.lineBreak();
    const isBlock = !isInline(element, style);
    if (isBlock) out.end();
    if (this.filter.skips(element, isBlock)) return out.gap();

    const setting = settingOf(element, isBlock, outer);
    const first = out.passages.length;
    for (const child of renderedChildren(element)) {
      if (child instanceof Element) yield* this.readElement(child, setting, afresh, out);
      else if (child instanceof Text) yield* this.readText(child, style, setting, out);
    }
    if (isBlock) {
      out.end();
      this.known.set(element, out.passages.slice(first));
    }
  }

  private *readText(
    node: Text,
    style: CSSStyleDeclaration,
    setting: Setting,
    out: PassageBuilder,
  ): Work {
    const { start, end } = this.filter.span(node);
    let text = node.data.slice(start, end);
    if (text.trim() && hidesOwnText(style)) return out.gap();
    // One character for one, so that offsets still hold.
    if (/[\t\n\r]/.test(text) && style.whiteSpaceCollapse === "collapse") {
      text = text.replace(/[\t\n\r]/g, " ");
    }
    for (let taken = 0; taken < text.length;) {
      if (taken) yield;
      taken += out.add(node, start + taken, text.slice(taken), setting);
    }
  }
}

function isInline(element: Element, style: CSSStyleDeclaration): boolean {
  if (/^(inline|contents|ruby|math)/.test(style.display)) return true;
  // A drop cap floats, but it is part of its word.
  return style.float !== "none" && !element.firstElementChild && element.textContent.length <= 2;
}

function settingOf(element: Element, isBlock: boolean, outer: Setting): Setting {
  const name = element.localName;
  const isPost = Element.prototype.matches.call(element, POST);
  return {
    block: isBlock ? element : outer.block,
    posts: isPost ? [...outer.posts, element] : outer.posts,
    quoted: outer.quoted || name === "blockquote" || name === "q",
    inMenu: outer.inMenu || looksLikeMenu(element),
  };
}

function looksLikeMenu(element: Element): boolean {
  if (element.localName === "html" || element.localName === "body") return false;
  return MENU_NAME.test(`${element.id} ${element.className}`);
}

function renderedChildren(element: Element): Node[] {
  if (element instanceof HTMLDetailsElement && !element.open) {
    return Array.from(element.querySelectorAll(":scope > summary"));
  }
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  // A copy, because the page may change while the walk is paused.
  const children = [];
  const parent = element.shadowRoot ?? element;
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

function renderedParent(node: Node): Node | null {
  if (node instanceof ShadowRoot) return node.host;
  return (node as Element | Text).assignedSlot ?? node.parentNode;
}
