import { requestJson } from "./api.js";
import { create } from "./dom.js";

/** Add the offer to every card, if the server has a language model to ask. */
export async function offerCounterarguments(cards) {
  if (!cards.length) return;
  const { host } = await requestJson("counterarguments").catch(() => ({}));
  if (host) for (const card of cards) offer(card, host);
}

function offer(card, host) {
  const button = create("button", { type: "button" }, "Write a counterargument");
  const note = create("p", { className: "faint", ariaLive: "polite" }, `This sends the quote to ${host}.`);
  const tell = (message) => note.replaceChildren(message);
  button.addEventListener("click", async () => {
    button.disabled = true;
    tell(`Asking ${host}…`);
    try {
      const body = { quote: card.querySelector(".quote").textContent };
      const { counterargument } = await requestJson("counterarguments", { body, onWait: tell });
      button.replaceWith(create("p", { ariaLive: "polite" }, create("b", {}, "A counterargument: "), counterargument));
      tell(`Written by a language model at ${host}, which can be wrong.`);
    } catch (error) {
      button.disabled = false;
      tell(error.message);
    }
  });
  card.append(button, note);
}
