import { button, el } from "../shared/dom";
import { ask } from "../shared/messages";
import { Problem } from "../shared/problem";

/** The part of a card that offers a counterargument, and then holds it. */
export function counterargumentView(
  quote: string,
  route: { server: string; host: string },
  resized: () => void,
): HTMLElement {
  const notice = el(
    "p",
    { id: "route", class: "soft", role: "status" },
    `This sends the passage through ${route.server} to a language model at ${route.host}.`,
  );
  const write = button({ "aria-describedby": "route" }, request, "Write a counterargument");
  const view = el("section", { class: "counterargument", tabindex: "-1" }, write, notice);

  async function request(): Promise<void> {
    // A disabled button would drop the focus out of the card.
    view.focus({ preventScroll: true });
    write.disabled = true;
    notice.textContent = "Writing…";
    try {
      const written = await ask("counterargument", { quote });
      write.replaceWith(el("h3", { class: "label" }, "A counterargument"), el("p", {}, written));
      notice.textContent = `Written by a language model at ${route.host}. It can be wrong.`;
    } catch (error) {
      notice.textContent = `Not written. ${Problem.from(error).message}`;
      write.disabled = false;
    }
    resized();
  }

  return view;
}
