import type { Answer, Payload, Reply, Request, RequestType } from "../shared/messages";
import { Problem } from "../shared/problem";
import * as server from "../shared/server";
import { loadSettings, type Settings, serverName, setMuted } from "../shared/settings";
import { hostOf, modeOf } from "../shared/sites";
import { start, survey, tell } from "../shared/tabs";
import { openAnalysis } from "../shared/threads";
import { SITE_OFF } from "../shared/wording";
import { showReport } from "./badge";
import { setDismissed, withoutDismissed } from "./dismissals";

type Sender = chrome.runtime.MessageSender;
type Handlers = {
  [T in RequestType]: (payload: Payload<T>, sender: Sender) => Promise<Answer<T>>;
};

const handlers: Handlers = {
  async preferences(_, sender) {
    const settings = await loadSettings();
    return {
      off: isOff(settings, sender),
      muted: Object.keys(settings.muted),
      revision: `${settings.model} ${settings.sensitivity}`,
      serverName: serverName(settings.server),
    };
  },

  async analyze(batch, sender) {
    const settings = await settingsIfOn(sender);
    const results = await server.analyze(settings, batch);
    return Promise.all(results.map((result) => withoutDismissed(result, settings.dismissed)));
  },

  async analyseThread(thread, sender) {
    await settingsIfOn(sender);
    await openAnalysis(thread);
  },

  report: async (claim) => server.report(await loadSettings(), claim),

  counterargumentHost: async () => server.counterargumentHost(await loadSettings()),

  counterargument: async ({ quote }, sender) =>
    server.counterargument(await settingsIfOn(sender), quote),

  async dismiss(request, sender) {
    if (!sender.tab?.incognito) await setDismissed(request, request.dismissed);
  },

  mute: ({ fallacy, name, muted }) => setMuted(fallacy, name, muted),

  async step({ from, by }, sender) {
    const tabId = tabOf(sender);
    const entries = (await survey(tabId)).report?.entries ?? [];
    const index = entries.findIndex((entry) => entry.id === from);
    const next = entries.at((index + by) % entries.length);
    if (next) await tell(tabId, { type: "reveal", id: next.id });
  },

  changed: (_, sender) => followTab(tabOf(sender)),

  testConnection: async () => server.testConnection(await loadSettings()),
};

export async function answer<T extends RequestType>(
  { type, payload }: Request<T>,
  sender: Sender,
): Promise<Reply<Answer<T>>> {
  try {
    return { value: await handlers[type](payload, sender) };
  } catch (error) {
    const { kind, message, retryAfter } = Problem.from(error);
    return { problem: { kind, message, retryAfter } };
  }
}

const latestSurvey = new Map<number, Promise<unknown>>();

/** Brings the badge up to date, and extends a scan to frames that have appeared. */
async function followTab(tabId: number): Promise<void> {
  const pending = survey(tabId);
  latestSurvey.set(tabId, pending);
  const { report, unscanned } = await pending;
  if (latestSurvey.get(tabId) !== pending) return;
  latestSurvey.delete(tabId);
  await showReport(tabId, report);
  // A frame may be gone by now.
  await Promise.allSettled(unscanned.map((frameId) => start(tabId, frameId, { type: "scan" })));
}

async function settingsIfOn(sender: Sender): Promise<Settings> {
  const settings = await loadSettings();
  if (isOff(settings, sender)) throw new Problem("other", SITE_OFF);
  return settings;
}

function isOff({ sites }: Settings, sender: Sender): boolean {
  const addresses = [sender.url, sender.origin, sender.tab?.url];
  return addresses.some((address) => modeOf(sites, hostOf(address)) === "never");
}

function tabOf(sender: Sender): number {
  if (sender.tab?.id === undefined) throw new Error("Only a tab can ask this.");
  return sender.tab.id;
}
