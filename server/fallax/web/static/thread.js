import { Unreachable, choices, pause, request, requestJson } from "./api.js";
import { element, say } from "./dom.js";

const MAX_FILE_BYTES = 20_000_000;
const PROGRESS = { queued: "Waiting for a worker…", running: "Reading the thread…" };

export async function readFile(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over ${MAX_FILE_BYTES / 1e6} MB.`);
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
  }
}

function revive(_, value, context) {
  if (value === "" || value === null) return undefined;
  // Ids may be numbers. Those of X are too long for a float, and data frames write 1 as 1.0.
  return typeof value === "number" ? (context?.source ?? String(value)).replace(/\.0+$/, "") : value;
}

function parseJson(text) {
  try {
    return JSON.parse(text, revive);
  } catch (error) {
    throw new Error(`This is neither a URL nor JSON: ${error.message}`);
  }
}

function parse(text) {
  if (!text) throw new Error("Give a thread's URL, or its posts.");
  if (/^https?:\/\/\S+$/i.test(text)) return { url: text };
  const parsed = parseJson(text);
  const body = Array.isArray(parsed) ? { posts: parsed } : parsed;
  const isNested = (value) => Array.isArray(value) && value.some((item) => item?.id);
  const isPost = (post) => post?.id && !Object.values(post).some(isNested);
  if (!Array.isArray(body?.posts) || !body.posts.every(isPost)) {
    throw new Error(
      "Give a flat list of posts, each with an id, a parent and a text. For a site's saved response, run `fallax thread FILE`.",
    );
  }
  return body;
}

async function finished(job, signal) {
  for (let wait = 0.25; ; wait = Math.min(1.5 * wait, 3)) {
    await pause(wait);
    try {
      const { status, result, error } = await requestJson(job, { signal });
      if (status === "failed") throw new Error(error);
      if (status === "done") return result;
      say(PROGRESS[status]);
    } catch (error) {
      // A job outlives a restart of the server.
      if (signal.aborted || !(error instanceof Unreachable)) throw error;
      say("The server is not answering. Still trying…");
    }
  }
}

function show(report) {
  // The report's head is left out, since this page's policy forbids its inline stylesheet.
  const parsed = new DOMParser().parseFromString(report.slice(report.indexOf("<body>")), "text/html");
  element("report").replaceChildren(...parsed.querySelector("main").childNodes);
  const link = element("download");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([report], { type: "text/html" }));
  link.hidden = false;
}

export async function analyseThread(text, signal) {
  const scheme = Array.from(element("scheme").querySelectorAll(":checked"), (box) => box.value).join();
  const body = { ...parse(text.trim()), ...choices(), ...(scheme && { scheme }) };
  say("Sending…");
  const job = `jobs/${(await requestJson("threads", { body, signal })).id}`;
  try {
    const { posts } = await finished(job, signal);
    show(await (await request(`${job}/report`, { signal })).text());
    say(`Read ${posts.length.toLocaleString("en")} ${posts.length === 1 ? "post" : "posts"}.`);
  } finally {
    // If this fails, the job still expires.
    request(job, { method: "DELETE", onWait() {} }).catch(() => {});
  }
}
