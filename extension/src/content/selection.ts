import { within } from "./filters";
import { fittingLength, makePassage, type Passage } from "./passage";
import { Reader } from "./reader";
import { inSlices } from "./slices";

/** `text` is the browser's copy, for a selection that no range covers, as in a form field. */
export async function readSelection(text: string): Promise<Passage[]> {
  const selection = getSelection();
  if (selection?.rangeCount && !selection.getRangeAt(0).collapsed) {
    const range = selection.getRangeAt(0).cloneRange();
    const passages = await inSlices(new Reader(within(range)).read());
    if (passages.length) return passages;
  }
  const passages = [];
  for (let rest = text.trim(); rest;) {
    const length = fittingLength(rest);
    passages.push(makePassage(rest.slice(0, length), []));
    rest = rest.slice(length).trimStart();
  }
  return passages;
}
