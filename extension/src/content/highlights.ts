import css from "./highlights.css" with { type: "text" };
import type { Mark } from "./mark";
import { adopt, disown, makeSheet } from "./styles";

/** Draws marks with the CSS Custom Highlight API, which leaves the page's nodes alone. */
export class Highlights {
  private readonly sheet = makeSheet(css);
  private readonly layers = {
    fallax: new Highlight(),
    "fallax-quoted": new Highlight(),
    "fallax-open": new Highlight(),
  };
  private drawn = new Set<Mark>();
  private readonly roots = new Set<Document | ShadowRoot>();

  constructor(signal: AbortSignal) {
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
      if (!wanted.has(mark)) for (const range of mark.ranges) this.layerOf(mark).delete(range);
    }
    for (const mark of marks) {
      if (this.drawn.has(mark)) continue;
      for (const range of mark.ranges) {
        this.layerOf(mark).add(range);
        const root = range.startContainer.getRootNode();
        this.roots.add(root instanceof ShadowRoot ? root : document);
      }
    }
    this.drawn = wanted;
    // Each shadow root needs its own rules, and a page may have replaced its list of sheets.
    for (const root of this.roots) {
      if (root.isConnected) adopt(root, this.sheet);
      else this.roots.delete(root);
    }
  }

  emphasise(mark: Mark | undefined): void {
    const layer = this.layers["fallax-open"];
    layer.clear();
    for (const range of mark?.ranges ?? []) layer.add(range);
  }

  private layerOf(mark: Mark): Highlight {
    return this.layers[mark.quoted ? "fallax-quoted" : "fallax"];
  }
}
