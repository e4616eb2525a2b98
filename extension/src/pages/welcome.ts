import { el } from "../shared/dom";
import { testConnection } from "./connection";
import { byId } from "./page";

byId("test").onclick = () => testConnection();
// The reader comes back from the terminal, having started the server.
window.onfocus = () => testConnection();
testConnection();

chrome.commands.getAll().then(([command]) => {
  if (command?.shortcut) byId("shortcut").append(", or press ", el("kbd", {}, command.shortcut));
});
