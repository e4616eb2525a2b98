import type { Card } from "./card";
import { boxesOf, type Mark } from "./mark";

// Long enough that passing over a mark opens nothing, and that the gap to the card can be crossed.
const HOVER_MS = 350;
const DRAG_PIXELS = 4;
// Reaches across the space between a mark's lines.
const LINE_SLACK = 5;
const CONTROLS = "a[href], button, summary, label, [role=button], [role=link]";

/** Opens the card on hover or click. Highlights get no events, so marks are found by position. */
export function followPointer(card: Card, marks: () => Mark[], signal: AbortSignal): void {
  let hovered: Mark | undefined;
  let timer: number | undefined;
  let pressed: MouseEvent | undefined;

  const isInCard = (event: Event) => event.composedPath().includes(card.overlay.host);

  function markAt(event: MouseEvent): Mark | undefined {
    const path = new Set<unknown>(event.composedPath());
    const holdsPointer = ({ left, right, top, bottom }: DOMRect) =>
      event.clientX >= left &&
      event.clientX <= right &&
      event.clientY >= top - LINE_SLACK &&
      event.clientY <= bottom + LINE_SLACK;
    return marks().find((mark) => path.has(mark.block) && boxesOf(mark).some(holdsPointer));
  }

  function hover(mark: Mark | undefined): void {
    if (mark?.id === hovered?.id) return;
    hovered = mark;
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      if (signal.aborted || card.pinned || card.mark?.id === mark?.id) return;
      const current = marks().find(({ id }) => id === mark?.id);
      if (current && !isSelecting()) card.open(current, false);
      else card.close();
    }, HOVER_MS);
  }

  function listen(
    type: "mousemove" | "mouseout" | "mousedown" | "click",
    handle: (event: MouseEvent) => void,
  ) {
    const ifReal = (event: MouseEvent) => event.isTrusted && handle(event);
    window.addEventListener(type, ifReal, { capture: true, passive: true, signal });
  }

  listen("mousemove", (event) => {
    if (isInCard(event)) hover(card.mark);
    else hover(event.buttons ? undefined : markAt(event));
  });
  listen("mouseout", (event) => {
    if (!event.relatedTarget) hover(undefined);
  });
  listen("mousedown", (event) => {
    pressed = event;
    if (isInCard(event)) return;
    clearTimeout(timer);
    if (card.pinned || markAt(event)?.id !== card.mark?.id) card.close();
  });
  listen("click", (event) => {
    const moved =
      pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY);
    const onControl = event
      .composedPath()
      .some((at) => at instanceof Element && at.matches(CONTROLS));
    const mark = markAt(event);
    if (!mark) return;
    if (onControl || event.detail > 1 || (moved ?? 0) > DRAG_PIXELS) card.close();
    else card.open(mark, true);
  });
}

function isSelecting(): boolean {
  return getSelection()?.type === "Range";
}
