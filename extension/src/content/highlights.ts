import css from "./highlights.css" with { type: "text" };
import type { Mark } from "./mark";
import { NearbyRules } from "./nearby-rules";
import { adopt, disown, makeSheet } from "./styles";

// Restyling more elements than this at once is a pause that a reader can notice.
const LARGE_DOCUMENT = 3_000;

/** Draws marks with the CSS Custom Highlight API, which leaves the page's nodes alone. */
export class Highlights {
  private readonly sheet = makeSheet(css);
  private readonly nearby: NearbyRules | undefined;
  private readonly layers = {
    fallax: new Highlight(),
    "fallax-quoted": new Highlight(),
    "fallax-open": new Highlight(),
  };
  private drawn = new Set<Mark>();
  private readonly roots = new Set<Document | ShadowRoot>();

  constructor(signal: AbortSignal) {
    if (document.getElementsByTagName("*").item(LARGE_DOCUMENT)) {
      this.nearby = new NearbyRules(css, signal);
    } else {
      // Now, while the page is small: it may grow before anything is found.
      this.roots.add(document);
    }
    for (const [name, layer] of Object.entries(this.layers)) CSS.highlights.set(name, layer);
    signal.addEventListener("abort", () => {
      // The names are left: after an update, they may belong to the new script.
      for (const layer of Object.values(this.layers)) layer.clear();
      for (const root of this.roots) disown(root, this.sheet);
    });
  }

  draw(marks: Mark[]): void {
    const wanted = new Set(marks);
    for (const mark of this.drawn) {
      if (wanted.has(mark)) continue;
      for (const range of mark.ranges) this.layers[layerOf(mark)].delete(range);
    }
    for (const mark of marks) {
      if (this.drawn.has(mark)) continue;
      for (const range of mark.ranges) this.layers[layerOf(mark)].add(range);
    }
    this.drawn = wanted;
    this.applyRules(marks);
  }

  emphasise(mark: Mark | undefined): void {
    const layer = this.layers["fallax-open"];
    layer.clear();
    for (const range of mark?.ranges ?? []) layer.add(range);
  }

  /** Each shadow root needs its own rules, and a page may have replaced its list of sheets. */
  private applyRules(marks: Mark[]): void {
    const inDocument = new Map<Element, Set<string>>();
    for (const mark of marks) {
      for (const holder of mark.holders) {
        const root = holder.getRootNode();
        if (root instanceof ShadowRoot) this.roots.add(root);
        else if (holder instanceof Element) {
          inDocument.set(holder, (inDocument.get(holder) ?? new Set<string>()).add(layerOf(mark)));
        }
      }
    }
    this.nearby?.cover(inDocument);
    for (const root of this.roots) {
      if (root.isConnected) adopt(root, this.sheet);
      else this.roots.delete(root);
    }
  }
}

function layerOf(mark: Mark) {
  return mark.quoted ? "fallax-quoted" : "fallax";
}
