import { adopt, disown, makeSheet } from "./styles";

/**
 * Highlight rules for a large document.
 *
 * A rule that matches every element has the browser restyle them all in one long task. These name
 * only the marked elements near the screen, by position, since the page may not be given a class.
 */
export class NearbyRules {
  private readonly sheet = makeSheet("");
  private readonly near = new Set<Element>();
  /** The names of the highlights in each element's own text. */
  private marked = new Map<Element, Set<string>>();
  private written = "";
  private readonly observer = new IntersectionObserver((entries) => this.onMove(entries), {
    rootMargin: "100%",
  });

  constructor(
    private readonly css: string,
    signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => {
      this.observer.disconnect();
      disown(document, this.sheet);
    });
  }

  cover(marked: Map<Element, Set<string>>): void {
    for (const element of this.marked.keys()) {
      if (marked.has(element)) continue;
      this.observer.unobserve(element);
      this.near.delete(element);
    }
    for (const element of marked.keys()) this.observer.observe(element);
    this.marked = marked;
    this.write();
  }

  private onMove(entries: IntersectionObserverEntry[]): void {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) this.near.add(target);
      else this.near.delete(target);
    }
    this.write();
  }

  private write(): void {
    const paths = Array.from(this.near, (element) => ({ element, path: pathTo(element) }));
    const css = this.css.replace(/::highlight\((.+?)\)/g, (pseudo, name) => {
      const holders = paths.filter(({ element }) => this.marked.get(element)?.has(name));
      return holders.map(({ path }) => path + pseudo).join() || `no-such-element${pseudo}`;
    });
    if (css !== this.written) this.sheet.replaceSync(css);
    this.written = css;
    adopt(document, this.sheet);
  }
}

function pathTo(element: Element): string {
  const parent = element.parentElement;
  if (!parent) return ":root";
  let position = 0;
  for (let at: Element | null = element; at; at = at.previousElementSibling) position++;
  return `${pathTo(parent)} > ${CSS.escape(element.localName)}:nth-child(${position})`;
}
