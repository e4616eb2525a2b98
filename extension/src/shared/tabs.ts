/** Reaching a tab's content scripts. They hold all state, so a stopped worker loses nothing. */

import type { AgentScope, Command, FrameReport } from "./messages";
import { loadSettings } from "./settings";
import { modeOf } from "./sites";

export interface Survey {
  /** All frames together, or null if the tab is not being checked. */
  report: FrameReport | null;
  /** Frames that a scan of the whole page has yet to reach. */
  unscanned: number[];
}

/** Sends a command to the frames that already have a content script. */
export async function tell(tabId: number, command: Command, frameId?: number): Promise<void> {
  // Having no listener is normal: most tabs never get one.
  await chrome.tabs.sendMessage(tabId, command, { frameId }).catch(() => undefined);
}

/** Adds the content script to one frame and sends it a command. Rejects on a protected page. */
export async function start(tabId: number, frameId: number, command: Command): Promise<void> {
  await chrome.scripting.executeScript({
    target: { tabId, frameIds: [frameId] },
    files: ["content.js"],
    injectImmediately: true,
  });
  await tell(tabId, command, frameId);
}

/** A site that is off does not get so much as the script. */
export async function scanTab(tabId: number, host: string): Promise<void> {
  const { sites } = await loadSettings();
  if (modeOf(sites, host) !== "never") await start(tabId, 0, { type: "scan" });
}

export async function survey(tabId: number): Promise<Survey> {
  const frames = await chrome.scripting.executeScript({
    target: { tabId, allFrames: true },
    // This runs in the tab, where it cannot see the AGENT constant.
    func: () => (globalThis as unknown as AgentScope)[Symbol.for("fallax")]?.report() ?? null,
    // Otherwise one frame that never finishes loading holds up every answer.
    injectImmediately: true,
  });
  frames.sort((a, b) => a.frameId - b.frameId);
  const reports = frames.flatMap((frame) => frame.result ?? []);
  const others = frames[0]?.result?.scanning ? frames : [];
  return {
    report: reports.length ? reports.reduce(combine) : null,
    unscanned: others.filter((frame) => !frame.result?.scanning).map((frame) => frame.frameId),
  };
}

function combine(a: FrameReport, b: FrameReport): FrameReport {
  return {
    scanning: a.scanning,
    busy: a.busy || b.busy,
    problem: a.problem ?? b.problem,
    entries: a.entries.concat(b.entries),
    muted: a.muted + b.muted,
    englishWords: a.englishWords + b.englishWords,
    foreignWords: a.foreignWords + b.foreignWords,
    embeds: [...new Set([...a.embeds, ...b.embeds])],
  };
}
