const OBSERVED: MutationObserverInit = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: [
    "class",
    "style",
    "hidden",
    "open",
    "aria-hidden",
    "aria-expanded",
    "data-state",
    "contenteditable",
  ],
};
// These can show or hide text with no change to the DOM.
const RESTYLING_EVENTS = ["transitionend", "animationend", "toggle", "slotchange"];
const UPGRADE_CHECK_MS = 1_000;

/** Notes what changes in the document, its open shadow roots and its frames. */
export class Watcher {
  private readonly observer = new MutationObserver((records) => this.noteRecords(records));
  private readonly roots = new WeakSet<Node>();
  private readonly frames = new Set<HTMLIFrameElement>();
  private readonly notUpgraded = new Set<Element>();
  /** Each changed node, and whether all that it holds is affected. */
  private changes = new Map<Node, boolean>();
  /** Grows whenever a frame loads a document. */
  frameLoads = 0;

  constructor(
    private readonly onChange: () => void,
    private readonly signal: AbortSignal,
  ) {
    this.watch(document);
    window.addEventListener("resize", () => this.note(document.documentElement), { signal });
    const timer = setInterval(() => this.findUpgrades(), UPGRADE_CHECK_MS);
    signal.addEventListener("abort", () => {
      this.observer.disconnect();
      clearInterval(timer);
    });
  }

  /** The reader calls this for each element that it meets. */
  readonly visit = (element: Element): void => {
    if (element.shadowRoot) this.watch(element.shadowRoot);
    else if (element instanceof HTMLIFrameElement) this.frames.add(element);
    else if (String(element.localName).includes("-") && !element.matches(":defined")) {
      this.notUpgraded.add(element);
    }
  };

  takeChanges(): Map<Node, boolean> {
    const { changes } = this;
    this.changes = new Map();
    return changes;
  }

  shownFrames(): HTMLIFrameElement[] {
    for (const frame of this.frames) if (!frame.isConnected) this.frames.delete(frame);
    return [...this.frames].filter((frame) => frame.checkVisibility());
  }

  private watch(root: Document | ShadowRoot): void {
    if (this.roots.has(root) || this.signal.aborted) return;
    this.roots.add(root);
    this.observer.observe(root, OBSERVED);
    const options = { capture: true, passive: true, signal: this.signal };
    for (const type of RESTYLING_EVENTS) {
      root.addEventListener(type, (event) => this.note(event.target as Node), options);
    }
    root.addEventListener("load", (event) => this.noteLoad(event.target as Node), options);
  }

  private noteLoad(target: Node): void {
    if (target instanceof HTMLIFrameElement) {
      this.frameLoads++;
      this.note(target);
    } else if (target instanceof HTMLLinkElement && target.sheet) {
      this.note(document.documentElement);
    }
  }

  private noteRecords(records: MutationRecord[]): void {
    for (const { type, target, addedNodes } of records) {
      this.note(target, type === "attributes");
      for (const node of addedNodes) this.note(node);
    }
  }

  private note(node: Node, deeply = true): void {
    if (deeply || !this.changes.has(node)) this.changes.set(node, deeply);
    this.onChange();
  }

  /** No observer hears of a shadow root that is attached when its component is defined. */
  private findUpgrades(): void {
    for (const element of this.notUpgraded) {
      if (element.isConnected && !element.shadowRoot) continue;
      this.notUpgraded.delete(element);
      this.note(element);
    }
  }
}
