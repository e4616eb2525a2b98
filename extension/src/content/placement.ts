const MARGIN = 8;
const SHORTEST = 200;

interface Size {
  width: number;
  height: number;
}

/** The part of the window that is on the screen. */
interface View {
  width: number;
  top: number;
  bottom: number;
}

/** Puts the card below its lines, or else above or beside them. Failing that, the card scrolls. */
export function placeCard(lines: DOMRect[], card: Size, view: View) {
  const top = lines[0]?.top ?? 0;
  const bottom = lines.at(-1)?.bottom ?? 0;
  const left = Math.min(...lines.map((line) => line.left));
  const right = Math.max(...lines.map((line) => line.right));
  const below = view.bottom - bottom - 2 * MARGIN;
  const above = top - view.top - 2 * MARGIN;
  // This allows for a scroll bar.
  const furthestLeft = view.width - card.width - 3 * MARGIN;

  const at = (x: number, y: number, room: number) => ({
    left: Math.max(MARGIN, Math.min(x, furthestLeft)),
    top: Math.max(
      view.top + MARGIN,
      Math.min(y, view.bottom - Math.min(card.height, room) - MARGIN),
    ),
    maxHeight: room,
  });
  const tallest = view.bottom - view.top - 2 * MARGIN;
  if (card.height > Math.max(below, above) && right + MARGIN <= furthestLeft) {
    return at(right + MARGIN, top - card.height / 2, tallest);
  }
  const goesBelow = card.height <= below || below >= above;
  const room = Math.min(Math.max(goesBelow ? below : above, SHORTEST), tallest);
  return at(left, goesBelow ? bottom + MARGIN : top - MARGIN - Math.min(card.height, room), room);
}
