import type { Request } from "../shared/messages";
import { start, tell } from "../shared/tabs";
import { PROTECTED_PAGE } from "../shared/wording";
import { registerAlwaysOnSites } from "./always-on";
import { showProblem } from "./badge";
import { answer } from "./requests";

// Content scripts share a process with the page, so they are kept from the key. Firefox cannot.
if (BROWSER === "chrome") chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" });

chrome.runtime.onMessage.addListener((request: Request, sender, respond) => {
  answer(request, sender).then(respond);
  return true;
});

chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({
    id: "check-selection",
    title: "Check selection for fallacies",
    contexts: ["selection"],
  });
  if (reason === "install") await chrome.tabs.create({ url: "welcome.html" });
  await registerAlwaysOnSites();
});

chrome.contextMenus.onClicked.addListener(async ({ frameId = 0, selectionText = "" }, tab) => {
  const tabId = tab?.id;
  if (tabId === undefined) return;
  await start(tabId, frameId, { type: "checkSelection", text: selectionText }).catch(() =>
    showProblem(tabId, PROTECTED_PAGE),
  );
});

chrome.permissions.onAdded.addListener(applySettings);
chrome.permissions.onRemoved.addListener(applySettings);
chrome.storage.onChanged.addListener(applySettings);

async function applySettings(): Promise<void> {
  for (const { id } of await chrome.tabs.query({ discarded: false })) {
    if (id !== undefined) tell(id, { type: "settingsChanged" });
  }
  await registerAlwaysOnSites();
}
