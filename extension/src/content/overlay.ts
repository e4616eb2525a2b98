import { el } from "../shared/dom";
import theme from "../shared/theme.css" with { type: "text" };
import css from "./overlay.css" with { type: "text" };
import { adopt, makeSheet } from "./styles";

/**
 * A box over the page, which is in the DOM only while it shows.
 *
 * The closed shadow root keeps the page's styles and scripts out. The top layer puts the box
 * beyond the reach of transforms, clipping and z-index.
 */
export class Overlay {
  // Not a custom element: some pages hide those until they are defined.
  readonly host = el("div");
  readonly box: HTMLElement;

  constructor(attributes: Record<string, string>) {
    this.box = el("div", { ...attributes, popover: "manual", lang: "en", dir: "ltr" });
    this.box.classList.add("surface");
    const root = this.host.attachShadow({ mode: "closed" });
    adopt(root, makeSheet(theme + css));
    root.append(this.box);
    // The page's own shortcuts should not answer keys that are meant for a button here.
    this.box.addEventListener("keydown", (event) => event.stopPropagation());
  }

  show(): void {
    // Everything outside a modal dialog is inert.
    const parent = document.querySelector("dialog:modal") ?? document.documentElement;
    if (this.host.parentNode !== parent) parent.append(this.host);
    this.box.togglePopover(true);
  }

  hide(): void {
    this.host.remove();
  }
}
