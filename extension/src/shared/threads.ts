/** Which pages are threads, and how one gets from its tab to the page that analyses it. */

import type { Thread } from "./api";
import { Problem } from "./problem";
import { loadSettings } from "./settings";
import { hostOf, modeOf, siteOf } from "./sites";
import { start } from "./tabs";
import { SITE_OFF } from "./wording";

export const THREAD_PATTERNS = [
  "*://*.x.com/*/status/*",
  "*://bsky.app/profile/*/post/*",
  "*://news.ycombinator.com/item?*",
];

/** X gives threads only to those who pay, so its posts are read from the page. */
export function isXThread(address: string): boolean {
  const path = URL.parse(address)?.pathname ?? "";
  return siteOf(hostOf(address)) === "x.com" && /^\/(\w+|i\/web)\/status\/\d+\/?$/.test(path);
}

/** The address of a thread that the server can fetch, less whatever else the link carries. */
export function fetchableAddress(address: string): string | undefined {
  const url = URL.parse(address);
  if (url?.host === "bsky.app") {
    const [path] = url.pathname.match(/^\/profile\/[^/]+\/post\/[^/]+/) ?? [];
    return path && `https://bsky.app${path}`;
  }
  const id = url?.searchParams.get("id") ?? "";
  const isItem = url?.host === "news.ycombinator.com" && url.pathname === "/item";
  return isItem && /^\d+$/.test(id) ? `https://news.ycombinator.com/item?id=${id}` : undefined;
}

export async function analyseTab(tabId: number, address: string): Promise<void> {
  const { sites } = await loadSettings();
  if (modeOf(sites, hostOf(address)) === "never") throw new Problem("other", SITE_OFF);
  const url = fetchableAddress(address);
  if (url) await openAnalysis({ url });
  else if (isXThread(address)) await start(tabId, 0, { type: "gatherThread" });
  else throw new Problem("other", "Open the post itself, and ask again.");
}

/** Session storage is never written to disk, and outlasts the worker. */
export async function openAnalysis(thread: Thread): Promise<void> {
  const draft = crypto.randomUUID();
  await chrome.storage.session.set({ [draft]: thread });
  await chrome.tabs.create({ url: `thread.html?draft=${draft}` });
}
