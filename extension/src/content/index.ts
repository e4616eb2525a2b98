/** The content script. It reads nothing until it is told to. */

import { AGENT, type Agent, type AgentScope, ask, type Command } from "../shared/messages";
import { SITE_OFF } from "../shared/wording";
import { Gatherer } from "./gatherer";
import { Session } from "./session";
import { hideToast, showToast } from "./toast";

const ORPHAN_CHECK_MS = 1_000;

class FrameAgent implements Agent {
  private running: { session: Session; controller: AbortController } | undefined;
  private gatherer: Gatherer | undefined;
  private queue = Promise.resolve();

  /** In order, so that a stop is never overtaken by the scan before it. */
  obey(command: Command): void {
    this.queue = this.queue.then(() => this.carryOut(command)).catch(reportError);
  }

  report() {
    return this.running?.session.report() ?? null;
  }

  private async carryOut(command: Command): Promise<void> {
    if (command.type === "reveal") return this.running?.session.reveal(command.id);
    if (command.type === "stop") return this.stop();
    if (command.type === "settingsChanged" && !this.running && !this.gatherer?.isOpen) return;

    const preferences = await ask("preferences", null);
    if (preferences.off) {
      this.stop();
      if (command.type === "checkSelection") showToast(SITE_OFF);
      return;
    }
    if (command.type === "gatherThread" && !this.gatherer?.isGathering) {
      this.gatherer?.close();
      this.gatherer = new Gatherer();
    }
    this.gatherer?.nameServer(preferences.serverName);
    if (command.type === "gatherThread") return;
    if (!this.running) {
      if (command.type === "settingsChanged") return;
      const controller = new AbortController();
      this.running = { controller, session: new Session(preferences, announce, controller.signal) };
      this.stopWhenOrphaned(controller.signal);
      this.restartWhenRewritten(controller.signal);
    }
    const { session } = this.running;
    if (command.type === "scan") session.scan();
    else if (command.type === "checkSelection") await session.checkSelection(command.text);
    else session.setPreferences(preferences);
  }

  private stop(): void {
    this.gatherer?.close();
    if (!this.running) return;
    this.running.controller.abort();
    this.running = undefined;
    hideToast();
    announce();
  }

  /** `document.write`, a common way to fill a frame, removes every event listener. */
  private restartWhenRewritten(signal: AbortSignal): void {
    const root = document.documentElement;
    const observer = new MutationObserver(() => {
      if (document.documentElement === root) return;
      const wasScanning = this.report()?.scanning;
      this.stop();
      if (wasScanning) this.obey({ type: "scan" });
    });
    observer.observe(document, { childList: true });
    signal.addEventListener("abort", () => observer.disconnect());
  }

  /** Chrome leaves this script running, cut off, when the extension is updated or disabled. */
  private stopWhenOrphaned(signal: AbortSignal): void {
    const timer = setInterval(() => {
      if (chrome.runtime?.id) return;
      this.stop();
      if (window !== window.top) return;
      showToast("Fallax was updated or turned off. Reload the page to use it here.", {
        stays: true,
      });
    }, ORPHAN_CHECK_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }
}

function announce(): void {
  // If this is lost, the tab is closing or the script is orphaned, and there is nobody to tell.
  ask("changed", null).catch(() => undefined);
}

const scope = globalThis as unknown as AgentScope;
if (!scope[AGENT]) {
  const agent = new FrameAgent();
  scope[AGENT] = agent;
  chrome.runtime.onMessage.addListener((command: Command) => agent.obey(command));
}
