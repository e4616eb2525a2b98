import type { FrameReport } from "./messages";

export const SITE_OFF = "Fallax is off on this site.";
export const PROTECTED_PAGE = "The browser does not let Fallax read this page.";
export const NOT_ENGLISH = "Fallax reads only English, so it left this text alone.";

export function possible(name: string): string {
  return `Possible ${name.charAt(0).toLowerCase()}${name.slice(1)}`;
}

export function percent(confidence: number): string {
  return `${Math.round(confidence * 100)}%`;
}

export function count(number: number, one: string, many = `${one}s`): string {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

export function isMostlyForeign(report: FrameReport): boolean {
  return report.foreignWords > report.englishWords;
}

export function headline(report: FrameReport): string {
  const found = report.entries.length;
  if (found) return count(found, "possible fallacy", "possible fallacies");
  if (report.problem) return "Not checked";
  if (report.busy) return "Reading…";
  if (isMostlyForeign(report)) return "Not in English";
  if (report.muted) return "Only muted types found";
  return report.englishWords ? "No fallacies found" : "No text to check";
}
