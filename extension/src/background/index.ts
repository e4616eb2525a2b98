import type { Request } from "../shared/messages";
import { Problem } from "../shared/problem";
import { hostOf, saveGrantedMode } from "../shared/sites";
import { scanTab, start, tell } from "../shared/tabs";
import { analyseTab, THREAD_PATTERNS } from "../shared/threads";
import { PROTECTED_PAGE } from "../shared/wording";
import { registerAlwaysOnSites } from "./always-on";
import { showProblem } from "./badge";
import { answer } from "./requests";

const HEAD_START_MS = 80;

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
  chrome.contextMenus.create({
    id: "analyse-thread",
    title: "Analyse this thread",
    documentUrlPatterns: THREAD_PATTERNS,
  });
  if (reason === "install") await chrome.tabs.create({ url: "welcome.html" });
  await registerAlwaysOnSites();
});

// Opening a popup takes longer than scanning a screenful, so a page's first click starts the scan
// here. The panel then stays on the button until the tab leaves the page.
chrome.action.onClicked.addListener(async ({ id: tabId, url, windowId }) => {
  if (tabId === undefined) return;
  // The panel tries again, and explains a failure.
  await scanTab(tabId, hostOf(url)).catch(() => undefined);
  await new Promise((resolve) => setTimeout(resolve, HEAD_START_MS));
  await chrome.action.setPopup({ tabId, popup: "panel.html" });
  await chrome.action.openPopup({ windowId });
});

chrome.contextMenus.onClicked.addListener(async (click, tab) => {
  const tabId = tab?.id;
  if (tabId === undefined) return;
  const { menuItemId, frameId = 0, pageUrl = "", selectionText = "" } = click;
  try {
    if (menuItemId === "analyse-thread") await analyseTab(tabId, pageUrl);
    else await start(tabId, frameId, { type: "checkSelection", text: selectionText });
  } catch (error) {
    await showProblem(tabId, error instanceof Problem ? error.message : PROTECTED_PAGE);
  }
});

chrome.permissions.onAdded.addListener(saveGrantedMode);
chrome.permissions.onAdded.addListener(applySettings);
chrome.permissions.onRemoved.addListener(applySettings);
chrome.storage.onChanged.addListener((_, area) => area !== "session" && applySettings());

async function applySettings(): Promise<void> {
  for (const { id } of await chrome.tabs.query({ discarded: false })) {
    if (id !== undefined) tell(id, { type: "settingsChanged" });
  }
  await registerAlwaysOnSites();
}
