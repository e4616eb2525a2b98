// What these hold is source or fallback, whatever their style says.
const NEVER_SHOWN = new Set(
  "audio canvas head iframe noscript object script select style svg template textarea video".split(
    " ",
  ),
);

/** Whether the element and all that it holds are kept from sight. */
export function isHidden(element: Element, style: CSSStyleDeclaration): boolean {
  return (
    NEVER_SHOWN.has(element.localName) ||
    style.display === "none" ||
    style.opacity === "0" ||
    style.contentVisibility === "hidden" ||
    isMovedAway(element, style) ||
    isScaledAway(element, style) ||
    isCollapsed(element, style)
  );
}

/** Whether the element's own text is hidden. Its children can undo these styles. */
export function hidesOwnText(style: CSSStyleDeclaration): boolean {
  return (
    style.visibility !== "visible" ||
    style.fontSize === "0px" ||
    Number.parseFloat(style.textIndent) < -900
  );
}

/** The usual ways to leave text for screen readers alone, or to close a drawer. */
function isMovedAway(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.position !== "absolute" && style.position !== "fixed") return false;
  if (/^rect\(([01]px,? ?){4}\)$/.test(style.clip)) return true;
  if (/^inset\((50|100)%\)$/.test(style.clipPath)) return true;
  // A page may shift its body to stop it scrolling, and the text overflows back into view.
  if (element === document.body) return false;
  const box = element.getBoundingClientRect();
  const isFarOff = [style.left, style.top].some((side) => Number.parseFloat(side) < -900);
  if (isFarOff && (box.left + scrollX < -900 || box.bottom + scrollY < 0)) return true;
  // A box of no size may only anchor its children.
  if (!box.width || !box.height) return false;
  // In a transformed parent, a fixed box scrolls like any other.
  const staysPut = style.position === "fixed" && !(element as HTMLElement).offsetParent;
  return staysPut ? isOffTheScreen(box) : box.right + scrollX < 1;
}

function isOffTheScreen({ left, top, right, bottom }: DOMRect): boolean {
  const { clientWidth, clientHeight } = document.scrollingElement ?? document.documentElement;
  return right < 1 || bottom < 1 || left > clientWidth - 1 || top > clientHeight - 1;
}

function isScaledAway(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.transform === "none" && style.scale === "none") return false;
  const { width, height } = element.getBoundingClientRect();
  return (!width && element.clientWidth > 0) || (!height && element.clientHeight > 0);
}

function isCollapsed(element: Element, style: CSSStyleDeclaration): boolean {
  // The body's overflow belongs to the viewport.
  if (style.overflow === "visible" || element === document.body) return false;
  return (
    (element.clientHeight <= 1 && element.scrollHeight > 1) ||
    (element.clientWidth <= 1 && element.scrollWidth > 1)
  );
}

/** False in a frame that is hidden, or too small to read. */
export function isWindowShown(): boolean {
  const options = { opacityProperty: true, visibilityProperty: true };
  return (
    innerWidth > 50 && innerHeight > 15 && window.frameElement?.checkVisibility(options) !== false
  );
}
