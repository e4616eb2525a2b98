/** Dismissed findings are remembered by digest, so that no page's text is stored. */

import { type Claim, claimKey, type Result } from "../shared/api";
import { updateSettings } from "../shared/settings";

const MOST_KEPT = 1_000;

export function setDismissed(claim: Claim, dismiss: boolean): Promise<void> {
  return updateSettings(async ({ dismissed }) => {
    // In its turn, so that an undo cannot overtake the dismissal.
    const key = await digest(claim);
    const others = dismissed.filter((other) => other !== key);
    return { dismissed: dismiss ? [...others, key].slice(-MOST_KEPT) : others };
  });
}

export async function withoutDismissed(result: Result, dismissed: string[]): Promise<Result> {
  const digests = await Promise.all(result.findings.map(digest));
  const kept = digests.map((key) => !dismissed.includes(key));
  return { ...result, findings: result.findings.filter((_, index) => kept[index]) };
}

async function digest(claim: Claim): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(claimKey(claim)));
  return btoa(String.fromCharCode(...new Uint8Array(hash, 0, 12)));
}
