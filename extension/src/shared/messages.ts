/** Everything that the background script, the extension's pages and content scripts say. */

import type { Claim, Finding, Model, Result, Thread } from "./api";
import { Problem } from "./problem";

/** What a content script may know of the settings. The key is not among it. */
export interface Preferences {
  off: boolean;
  muted: string[];
  /** Changes whenever earlier results no longer hold. */
  revision: string;
  serverName: string;
}

export interface Requests {
  preferences(request: null): Preferences;
  analyze(request: { texts: string[]; contexts: (string | null)[] }): Result[];
  analyseThread(request: Thread): void;
  report(request: Claim): void;
  /** Where the server would send a quote, if it has a language model. */
  counterargumentHost(request: null): string | null;
  counterargument(request: { quote: string }): string;
  dismiss(request: Claim & { dismissed: boolean }): void;
  mute(request: { fallacy: string; name: string; muted: boolean }): void;
  step(request: { from: string; by: 1 | -1 }): void;
  changed(request: null): void;
  testConnection(request: null): Model[];
}

export type RequestType = keyof Requests;
export type Payload<T extends RequestType> = Parameters<Requests[T]>[0];
export type Answer<T extends RequestType> = ReturnType<Requests[T]>;
export interface Request<T extends RequestType = RequestType> {
  type: T;
  payload: Payload<T>;
}
export type Reply<T> = { value: T } | { problem: Pick<Problem, "kind" | "message" | "retryAfter"> };

/** Ask the background script. Throws a `Problem` if it answered with one. */
export async function ask<T extends RequestType>(type: T, payload: Payload<T>): Promise<Answer<T>> {
  const reply: Reply<Answer<T>> = await chrome.runtime.sendMessage({ type, payload });
  if (!("problem" in reply)) return reply.value;
  const { kind, message, retryAfter } = reply.problem;
  throw new Problem(kind, message, retryAfter);
}

export type Command =
  | { type: "scan" | "stop" | "settingsChanged" | "gatherThread" }
  | { type: "checkSelection"; text: string }
  | { type: "reveal"; id: string };

export interface Entry extends Omit<Finding, "start" | "end" | "cases"> {
  id: string;
  quoted: boolean;
}

export interface FrameReport {
  /** The whole frame is being read, rather than only a selection. */
  scanning: boolean;
  busy: boolean;
  problem: string | null;
  entries: Entry[];
  /** Findings that are muted, and so left out of `entries`. */
  muted: number;
  englishWords: number;
  foreignWords: number;
  /** The hosts of large frames, which may need a permission of their own. */
  embeds: string[];
}

export interface Agent {
  obey(command: Command): void;
  report(): FrameReport | null;
}

/** Where a content script keeps its agent. An element's id could shadow a name, but no symbol. */
export const AGENT = Symbol.for("fallax");
export type AgentScope = Record<symbol, Agent | undefined>;
