import { button, el } from "../shared/dom";
import { Overlay } from "./overlay";

const SHOWN_MS = 8_000;
// Screen readers announce a change to a live region, but not what it held when it appeared.
const ANNOUNCE_AFTER_MS = 50;

interface ToastOptions {
  undo?: () => void;
  stays?: boolean;
}

let overlay: Overlay | undefined;
let timer: number | undefined;

export function showToast(message: string, { undo, stays }: ToastOptions = {}): void {
  overlay ??= new Overlay({ class: "toast" });
  const status = el("p", { role: "status" });
  const undoAndHide = () => {
    hideToast();
    undo?.();
  };
  overlay.box.replaceChildren(
    status,
    ...(undo ? [button({}, undoAndHide, "Undo")] : []),
    button({ class: "quiet icon", "aria-label": "Close" }, hideToast, "×"),
  );
  overlay.show();
  setTimeout(() => status.append(message), ANNOUNCE_AFTER_MS);
  clearTimeout(timer);
  if (!stays) timer = window.setTimeout(hideToast, SHOWN_MS);
}

export function hideToast(): void {
  overlay?.hide();
}
