import type { Sensitivity } from "./api";
import { Problem } from "./problem";

/** A site with no mode is scanned only when the reader asks. */
export type SiteMode = "always" | "embedded" | "never";

export interface Settings {
  server: string;
  apiKey: string;
  sensitivity: Sensitivity;
  model: string;
  /** Names by id, so that they can be listed while the server is down. */
  muted: Record<string, string>;
  /** By host name, without "www.". */
  sites: Record<string, SiteMode>;
  /** A choice that waits for the browser's permission. */
  requested: { site: string; mode: SiteMode } | null;
  /** Digests of dismissed findings, oldest first. */
  dismissed: string[];
}

type Policy = Partial<Pick<Settings, "server" | "apiKey">>;

const DEFAULTS: Settings = {
  server: "http://127.0.0.1:8377",
  apiKey: "",
  sensitivity: "balanced",
  model: "general",
  muted: {},
  sites: {},
  requested: null,
  dismissed: [],
};

export function loadPolicy(): Promise<Policy> {
  // Firefox rejects when no policy is installed.
  return chrome.storage.managed.get<Policy>(["server", "apiKey"]).catch(() => ({}));
}

export async function loadSettings(): Promise<Settings> {
  const [stored, policy] = await Promise.all([chrome.storage.local.get(), loadPolicy()]);
  return { ...DEFAULTS, ...stored, ...policy };
}

/** Changes are made one at a time, in the order in which they were asked for. */
export async function updateSettings(
  change: (now: Settings) => Partial<Settings> | Promise<Partial<Settings>>,
): Promise<void> {
  await navigator.locks.request("settings", async () =>
    chrome.storage.local.set(await change(await loadSettings())),
  );
}

export function setMuted(fallacy: string, name: string, mute: boolean): Promise<void> {
  return updateSettings(({ muted }) => ({ muted: withKey(muted, fallacy, mute ? name : null) }));
}

export function withKey<T>(record: Record<string, T>, key: string, value: T | null) {
  const { [key]: _, ...others } = record;
  return value === null ? others : { ...others, [key]: value };
}

/** Reads an address as people type it: the scheme may be missing. */
export function parseAddress(address: string): URL {
  const typed = address.trim();
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  const isHost = /^([\w.-]+|\[[\da-f:]+\])$/.test(url?.hostname ?? "");
  if (!url || !isHost || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Problem("address", `“${typed}” is not an http or https address.`);
  }
  return url;
}

/** The address without a trailing slash. A path is kept, for a server behind a proxy. */
export function serverBase(address: string): string {
  const url = parseAddress(address);
  return url.origin + url.pathname.replace(/\/+$/, "");
}

export function serverName(address: string): string {
  return address.replace(/^https?:\/\/|\/+$/g, "");
}
