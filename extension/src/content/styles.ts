type Root = Document | ShadowRoot;

/** A constructed sheet adds no node to the page, and no content security policy forbids it. */
export function makeSheet(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}

export function adopt(root: Root, sheet: CSSStyleSheet): void {
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

export function disown(root: Root, sheet: CSSStyleSheet): void {
  const index = root.adoptedStyleSheets.indexOf(sheet);
  if (index >= 0) root.adoptedStyleSheets.splice(index, 1);
}
