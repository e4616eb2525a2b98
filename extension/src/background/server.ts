/** The only code that touches the network. */

import type { Claim, Model, Result } from "../shared/api";
import type { Payload } from "../shared/messages";
import { Problem } from "../shared/problem";
import { parseAddress, type Settings, serverBase, serverName } from "../shared/settings";
import { hasAccess } from "../shared/sites";

// Chrome stops a worker whose fetch takes 30 seconds.
const TIMEOUT_MS = 25_000;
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

async function call({ server, apiKey }: Settings, path: string, body?: object): Promise<object> {
  if (identified !== server) await identify(server);
  if (/[^!-~]/.test(apiKey)) throw wrongKey(server, apiKey);
  const { status, json } = await exchange(server, path, TIMEOUT_MS, {
    method: body ? "POST" : "GET",
    headers: {
      "Content-Type": "application/json",
      ...(apiKey && { Authorization: `Bearer ${apiKey}` }),
    },
    body: body && JSON.stringify(body),
  });
  if (status === 401) throw wrongKey(server, apiKey);
  if (status >= 400) throw refusal(status, json);
  if (!json) throw wrongService(server);
  return json;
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
  const json: Json = await response.json().catch(() => null);
  return { status: response.status, json };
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
  return new Problem("other", `The server said: ${detail}`);
}
