import type { FrameReport } from "../shared/messages";
import { headline, isMostlyForeign } from "../shared/wording";

const INK = "#2b2520";
const GREY = "#6b6053";
const RED = "#a23a22";

export function showReport(tabId: number, report: FrameReport | null): Promise<void> {
  if (!report) return show(tabId, "", GREY, "Fallax");
  if (report.problem) return showProblem(tabId, report.problem);
  const title = `Fallax: ${headline(report)}`;
  const found = report.entries.length;
  if (found) return show(tabId, found > 99 ? "99+" : String(found), INK, title);
  if (report.busy) return show(tabId, "…", GREY, title);
  return show(tabId, isMostlyForeign(report) ? "–" : "0", GREY, title);
}

export function showProblem(tabId: number, message: string): Promise<void> {
  return show(tabId, "!", RED, `Fallax: ${message}`);
}

async function show(tabId: number, text: string, color: string, title: string): Promise<void> {
  await Promise.all([
    chrome.action.setBadgeBackgroundColor({ tabId, color }),
    chrome.action.setBadgeTextColor({ tabId, color: "#ffffff" }),
    chrome.action.setTitle({ tabId, title }),
    chrome.action.setBadgeText({ tabId, text }),
  ]);
}
