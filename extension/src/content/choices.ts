import { claimKey, type Finding } from "../shared/api";
import { ask, type Preferences } from "../shared/messages";
import type { CardActions } from "./card-view";
import type { Mark } from "./mark";
import { showToast } from "./toast";

/** What the reader has chosen not to see. It is applied when drawing, so no late reply undoes it. */
export class Choices implements CardActions {
  private readonly dismissed = new Set<string>();
  private service: { asOf: Preferences; host: Promise<string | null> } | undefined;

  constructor(
    public preferences: Preferences,
    private readonly onDismiss: () => void,
  ) {}

  isDismissed(finding: Finding): boolean {
    return this.dismissed.has(claimKey(finding));
  }

  isMuted(finding: Finding): boolean {
    return this.preferences.muted.includes(finding.fallacy);
  }

  serverName(): string {
    return this.preferences.serverName;
  }

  /** Asked once, and again when the settings change or the server gave no answer. */
  counterargumentHost(): Promise<string | null> {
    if (this.service?.asOf !== this.preferences) {
      const host = ask("counterargumentHost", null).catch(() => {
        this.service = undefined;
        return null;
      });
      this.service = { asOf: this.preferences, host };
    }
    return this.service.host;
  }

  step(mark: Mark, by: 1 | -1): void {
    ask("step", { from: mark.id, by });
  }

  dismiss({ finding }: Mark): void {
    this.setDismissed(finding, true);
    showToast("Finding dismissed.", { undo: () => this.setDismissed(finding, false) });
  }

  mute({ finding: { fallacy, name } }: Mark): void {
    const setMuted = (muted: boolean) => ask("mute", { fallacy, name, muted });
    setMuted(true);
    showToast(`${name} is muted on every site.`, { undo: () => setMuted(false) });
  }

  async report({ finding }: Mark): Promise<void> {
    await ask("report", { quote: finding.quote, fallacy: finding.fallacy });
    this.setDismissed(finding, true);
    showToast("Report sent. Thank you.");
  }

  private setDismissed(finding: Finding, dismissed: boolean): void {
    if (dismissed) this.dismissed.add(claimKey(finding));
    else this.dismissed.delete(claimKey(finding));
    this.onDismiss();
    ask("dismiss", { quote: finding.quote, fallacy: finding.fallacy, dismissed });
  }
}
