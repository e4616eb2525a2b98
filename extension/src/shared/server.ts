/** The only code that touches the network. Content scripts never run it. */

import type { Claim, Job, Model, Result, Thread } from "./api";
import type { Payload } from "./messages";
import { Problem } from "./problem";
import { parseAddress, type Settings, serverBase, serverName } from "./settings";
import { hasAccess } from "./sites";
import { count } from "./wording";

// Chrome stops a worker whose fetch takes 30 seconds. The server gives a language model 25.
const TIMEOUT_MS = 28_000;
const HEALTH_TIMEOUT_MS = 5_000;

/** The address that last proved to be Fallax. Neither text nor key goes to any other. */
let identified: string | undefined;

export async function testConnection(settings: Settings): Promise<Model[]> {
  identified = undefined;
  const models = await call(settings, "/v1/models");
  if (!Array.isArray(models)) throw wrongService(settings.server);
  return models;
}

export async function analyze(settings: Settings, batch: Payload<"analyze">): Promise<Result[]> {
  const { texts, contexts } = batch;
  const { sensitivity, model } = settings;
  const reply = await call(settings, "/v1/analyze", { texts, contexts, sensitivity, model });
  const results = (reply as { results?: Result[] }).results;
  if (results?.length !== texts.length) throw wrongService(settings.server);
  return results;
}

export async function report(settings: Settings, { quote, fallacy }: Claim): Promise<void> {
  await call(settings, "/v1/reports", { quote, fallacy, model: settings.model });
}

export async function counterargumentHost(settings: Settings): Promise<string | null> {
  return ((await call(settings, "/v1/counterarguments")) as { host: string | null }).host;
}

export async function counterargument(settings: Settings, quote: string): Promise<string> {
  const reply = await call(settings, "/v1/counterarguments", { quote });
  return (reply as { counterargument: string }).counterargument;
}

/** Gives the job's id. */
export async function submitThread(settings: Settings, thread: Thread): Promise<string> {
  const { sensitivity, model } = settings;
  const reply = await call(settings, "/v1/threads", { ...thread, sensitivity, model });
  return (reply as { id: string }).id;
}

export async function job(settings: Settings, id: string): Promise<Job> {
  return (await call(settings, jobPath(id))) as Job;
}

export async function jobReport(settings: Settings, id: string): Promise<string> {
  return (await send(settings, "GET", `${jobPath(id)}/report`)).text;
}

export async function deleteJob(settings: Settings, id: string): Promise<void> {
  await send(settings, "DELETE", jobPath(id));
}

function jobPath(id: string): string {
  return `/v1/jobs/${encodeURIComponent(id)}`;
}

async function call(settings: Settings, path: string, body?: object): Promise<object> {
  const { json } = await send(settings, body ? "POST" : "GET", path, body);
  if (!json) throw wrongService(settings.server);
  return json;
}

async function send({ server, apiKey }: Settings, method: string, path: string, body?: object) {
  if (identified !== server) await identify(server);
  if (/[^!-~]/.test(apiKey)) throw wrongKey(server, apiKey);
  const reply = await exchange(server, path, TIMEOUT_MS, {
    method,
    headers: {
      "Content-Type": "application/json",
      ...(apiKey && { Authorization: `Bearer ${apiKey}` }),
    },
    body: body && JSON.stringify(body),
  });
  if (reply.status === 401) throw wrongKey(server, apiKey);
  if (reply.status >= 400) throw refusal(reply.status, reply.json);
  // A redirect has no status.
  if (!reply.status) throw wrongService(server);
  return reply;
}

async function identify(server: string): Promise<void> {
  const { hostname } = parseAddress(server);
  if (!(await hasAccess(hostname))) {
    throw new Problem(
      "permission",
      `The browser has not given Fallax permission to reach ${hostname}. Allow it in Options.`,
    );
  }
  const { status, json } = await exchange(server, "/health", HEALTH_TIMEOUT_MS);
  if (status === 403 && json?.detail) throw refusal(status, json);
  // A proxy answers so when the server behind it is down.
  if (status >= 502) throw down(server);
  if (json?.service !== "fallax") throw wrongService(server);
  identified = server;
}

type Json = Record<string, unknown> | null;

async function exchange(server: string, path: string, timeout: number, init?: RequestInit) {
  const signal = AbortSignal.timeout(timeout);
  const response = await fetch(serverBase(server) + path, {
    ...init,
    signal,
    credentials: "omit",
    cache: "no-store",
    // Following one would send the text somewhere that the reader did not choose.
    redirect: "manual",
  }).catch(() => {
    identified = undefined;
    if (!signal.aborted) throw down(server);
    throw new Problem("down", `The server at ${serverName(server)} took too long to answer.`);
  });
  if (response.status === 429) throw busy(server, response.headers.get("Retry-After") ?? "");
  const text = await response.clone().text();
  const json: Json = await response.json().catch(() => null);
  return { status: response.status, text, json };
}

function busy(server: string, retryAfter: string): Problem {
  const seconds = /^\d+$/.test(retryAfter) ? Math.max(Number(retryAfter), 1) : undefined;
  const when = seconds ? `in ${count(seconds, "second")}` : "later";
  const message = `The server at ${serverName(server)} has too much to do. Try again ${when}.`;
  return new Problem("busy", message, seconds);
}

function down(server: string): Problem {
  return new Problem(
    "down",
    `No server answers at ${serverName(server)}. Start it with “fallax serve”, or check the address.`,
  );
}

function wrongService(server: string): Problem {
  return new Problem(
    "service",
    `Something answers at ${serverName(server)}, but it is not Fallax. Check the address and port.`,
  );
}

function wrongKey(server: string, apiKey: string): Problem {
  const fault = apiKey ? "does not accept this API key" : "needs an API key";
  return new Problem("key", `The server at ${serverName(server)} ${fault}. Ask its admin for one.`);
}

function refusal(status: number, json: Json): Problem {
  const detail = typeof json?.detail === "string" ? json.detail.slice(0, 300) : `error ${status}.`;
  return new Problem(status === 404 ? "missing" : "other", `The server said: ${detail}`);
}
