/**
 * Submits a thread, waits for its job and shows the server's report. It calls the server itself,
 * so the worker may stop meanwhile. The job's id is kept in the address, for a reload.
 */

import type { Thread } from "../shared/api";
import { patiently, pause } from "../shared/patience";
import { Problem } from "../shared/problem";
import * as server from "../shared/server";
import { loadSettings, type Settings, serverName } from "../shared/settings";
import { count } from "../shared/wording";
import { byId, setText } from "./page";

const FIRST_POLL_SECONDS = 0.5;
const SLOWEST_POLL_SECONDS = 5;

const query = new URLSearchParams(location.search);
const draft = query.get("draft") ?? "";
let job = query.get("job");
let thread: Thread | undefined;
let attempt = new AbortController();

async function analyse(signal: AbortSignal): Promise<void> {
  const call = <T>(request: (settings: Settings) => Promise<T>) =>
    patiently(
      async () => request(await loadSettings()),
      signal,
      (seconds) => wait("The server is busy", `Trying again in ${count(seconds, "second")}.`),
    ).finally(() => signal.throwIfAborted());

  wait(job ? "Looking for the analysis…" : "Sending the thread…", "");
  const id = job ?? (await call(submit));
  await setJob(id);
  for (
    let seconds = FIRST_POLL_SECONDS;
    ;
    seconds = Math.min(seconds * 1.5, SLOWEST_POLL_SECONDS)
  ) {
    const { status, error } = await call((settings) => server.job(settings, id));
    if (status === "done") break;
    if (status === "failed") {
      job = null;
      return fail("The thread could not be analysed", error ?? "");
    }
    if (status === "queued") wait("Waiting for its turn…", "The server has the thread.");
    else wait("Reading the thread…", "A long one can take a few minutes.");
    await pause(seconds);
    signal.throwIfAborted();
  }
  showReport(await call((settings) => server.jobReport(settings, id)));
}

async function submit(settings: Settings): Promise<string> {
  thread ??= (await chrome.storage.session.get<Record<string, Thread>>(draft))[draft];
  if (!thread) throw new Problem("missing", "");
  const id = await server.submitThread(settings, thread);
  await chrome.storage.session.remove(draft);
  return id;
}

async function setJob(id: string | null): Promise<void> {
  job = id;
  history.replaceState(null, "", `?${new URLSearchParams(id ? { job: id } : {})}`);
  byId("delete").hidden = !id;
  const name = serverName((await loadSettings()).server);
  setText("kept", id ? `${name} keeps this thread until it expires, or you delete it.` : "");
}

async function run(): Promise<void> {
  attempt = new AbortController();
  const { signal } = attempt;
  await analyse(signal).catch(async (error) => {
    if (signal.aborted) return;
    const { kind, message } = Problem.from(error);
    if (kind === "busy") return fail("The server is busy", message);
    // Without a job, it is the route that is missing.
    if (kind !== "missing" || (thread && !job)) return fail("Not analysed", message);
    await setJob(null);
    fail("This analysis has expired", "The server no longer has it, or its text.");
  });
}

async function deleteJob(): Promise<void> {
  const id = new URLSearchParams(location.search).get("job") ?? "";
  try {
    await server.deleteJob(await loadSettings(), id);
  } catch (error) {
    const { kind, message } = Problem.from(error);
    if (kind !== "missing") return setText("kept", `Not deleted. ${message}`);
  }
  attempt.abort();
  await setJob(null);
  show("Deleted", "The server no longer has this thread.");
}

function show(headline: string, note: string): void {
  setText("headline", headline);
  setText("note", note);
  byId("state").hidden = false;
  for (const id of ["progress", "remedies", "report", "save"]) byId(id).hidden = true;
}

function wait(headline: string, note: string): void {
  show(headline, note);
  byId("progress").hidden = false;
}

function fail(headline: string, note: string): void {
  const canRetry = Boolean(job || thread);
  show(headline, canRetry ? note : `${note} Go back to the thread to ask again.`);
  byId("remedies").hidden = !canRetry;
}

function showReport(html: string): void {
  // Without a base, the report's links to its own posts would lead to this page.
  byId<HTMLIFrameElement>("report").srcdoc = `<base href="about:srcdoc">${html}`;
  byId<HTMLAnchorElement>("save").href = URL.createObjectURL(new Blob([html]));
  byId("state").hidden = true;
  byId("report").hidden = byId("save").hidden = false;
}

byId("retry").onclick = run;
byId("delete").onclick = deleteJob;
run();
