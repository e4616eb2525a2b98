/** The element with this id, which the page's HTML is known to hold. */
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Leaves unchanged text alone, so that a screen reader does not announce it again. */
export function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Redraws a list whose controls have ids, and keeps the keyboard where it was. */
export function refill(id: string, children: HTMLElement[]): void {
  const focused = document.activeElement?.id;
  byId(id).replaceChildren(...children);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}
