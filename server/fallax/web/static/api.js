import { element, say } from "./dom.js";

const LONGEST_WAIT = 120;

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

export const choices = () => ({ model: element("model").value, sensitivity: element("sensitivity").value });

export class Unreachable extends Error {}

/** A successful response, or an error that is fit to show. A busy server is waited for. */
export async function request(path, { body, method = body ? "POST" : "GET", signal, onWait = say } = {}) {
  const key = element("key").value.trim();
  // Otherwise fetch refuses the header, which looks the same as a server that is down.
  if (/[^!-~]/.test(key)) throw new Error("The API key holds a space or an odd character. Copy it again.");
  const response = await fetch(`v1/${path}`, {
    method,
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
    signal,
  }).catch(() => {
    throw new Unreachable("The server did not answer. Is it still running?");
  });
  if (response.ok) return response;
  const wait = Number(response.headers.get("Retry-After"));
  if (response.status === 429 && wait > 0 && wait <= LONGEST_WAIT) {
    onWait(`The server is busy. Trying again in ${wait} s…`);
    await pause(wait);
    return request(path, { body, method, signal, onWait });
  }
  if (response.status === 401) {
    element("key-field").hidden = false;
    if (!key) throw new Error("This server needs an API key. Ask its admin for one.");
  }
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `The server answered ${response.status}.`);
}

export const requestJson = async (path, options) => (await request(path, options)).json();
