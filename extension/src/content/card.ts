import { el } from "../shared/dom";
import { type CardActions, cardView } from "./card-view";
import { boxesOf, type Mark } from "./mark";
import { Overlay } from "./overlay";
import { placeCard } from "./placement";

const BORDERS = 2;

/** Explains one mark. Opened by hovering, it takes no focus; pinned, it has it until closed. */
export class Card {
  mark: Mark | undefined;
  pinned = false;
  readonly overlay = new Overlay({
    class: "card",
    role: "dialog",
    tabindex: "-1",
    "aria-labelledby": "title",
    "aria-describedby": "body",
  });
  private focusedBefore: Element | null = null;
  // A frame can be taller than the screen. Only an observer can tell which part of it shows.
  private readonly windowProbe = el("div", { class: "window-probe" });
  private onScreen: DOMRectReadOnly | undefined;
  private readonly observer = new IntersectionObserver((entries) => {
    this.onScreen = entries.at(-1)?.intersectionRect;
    this.place();
  });

  constructor(
    private readonly actions: CardActions,
    private readonly onChange: (mark: Mark | undefined) => void,
    signal: AbortSignal,
  ) {
    const { box } = this.overlay;
    box.before(this.windowProbe);
    const options = { capture: true, passive: true, signal };
    window.addEventListener("scroll", () => this.place(), options);
    window.addEventListener("resize", () => this.place(), options);
    window.addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal });
    box.addEventListener("focusin", () => {
      this.pinned = true;
    });
    // Asking to confirm a report makes the card taller.
    box.addEventListener("click", () => this.place());
    signal.addEventListener("abort", () => this.close());
  }

  open(mark: Mark, pinned: boolean): void {
    this.close();
    this.mark = mark;
    this.pinned = pinned;
    this.focusedBefore = focusedElement();
    const frame = { close: () => this.close(), resized: () => this.place() };
    this.overlay.box.replaceChildren(...cardView(mark, this.actions, frame));
    this.overlay.show();
    if (window !== window.top) this.observer.observe(this.windowProbe);
    this.place();
    this.onChange(mark);
    if (pinned) this.overlay.box.focus({ preventScroll: true });
  }

  /** Scrolls the mark to where the card has room below it. */
  reveal(mark: Mark): void {
    mark.block?.scrollIntoView({ block: "center", behavior: "instant" });
    const [first] = boxesOf(mark);
    if (first) scrollBy({ top: first.top - innerHeight / 4, behavior: "instant" });
    this.open(mark, true);
  }

  /** Stays with its finding when the page is read again, and closes if that has gone. */
  follow(marks: Mark[]): void {
    const { mark } = this;
    if (!mark) return;
    const now = marks.find(
      ({ id, finding }) => id === mark.id && finding.quote === mark.finding.quote,
    );
    if (now) {
      this.mark = now;
      this.place();
      this.onChange(now);
    } else {
      this.close();
    }
  }

  close(): void {
    if (!this.mark) return;
    const hadFocus = document.activeElement === this.overlay.host;
    this.mark = undefined;
    this.pinned = false;
    this.overlay.hide();
    this.observer.disconnect();
    this.onScreen = undefined;
    this.onChange(undefined);
    if (hadFocus && this.focusedBefore instanceof HTMLElement) {
      this.focusedBefore.focus({ preventScroll: true });
    }
  }

  private onKey(event: KeyboardEvent): void {
    if (!this.mark || event.key !== "Escape" || !event.isTrusted) return;
    event.stopPropagation();
    event.preventDefault();
    this.close();
  }

  private place(): void {
    if (!this.mark) return;
    const { box } = this.overlay;
    // A page's zoom scales the lengths set here, but not those of the lines.
    const zoom = box.currentCSSZoom;
    const size = { width: box.offsetWidth * zoom, height: (box.scrollHeight + BORDERS) * zoom };
    const lines = boxesOf(this.mark);
    const { onScreen } = this;
    const showsMark =
      onScreen && lines.some(({ top, bottom }) => bottom > onScreen.top && top < onScreen.bottom);
    const { top, bottom } = showsMark ? onScreen : { top: 0, bottom: innerHeight };
    const place = placeCard(lines, size, { width: innerWidth, top, bottom });
    for (const name of ["left", "top", "maxHeight"] as const) {
      box.style[name] = `${place[name] / zoom}px`;
    }
  }
}

function focusedElement(): Element | null {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}
