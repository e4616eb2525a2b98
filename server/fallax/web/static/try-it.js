import { requestJson } from "./api.js";
import { offerCounterarguments } from "./counterarguments.js";
import { element, say } from "./dom.js";
import { TEXT, THREAD } from "./examples.js";
import { checkText } from "./text.js";
import { analyseThread, readFile } from "./thread.js";

const TABS = {
  text: { read: checkText, example: TEXT },
  thread: { read: analyseThread, example: THREAD },
};
let current = "text";
let latest = new AbortController();

/** Drop the last result, and any work towards one. */
function reset() {
  latest.abort();
  latest = new AbortController();
  for (const id of ["result", "download", "progress"]) element(id).hidden = true;
  for (const id of ["findings", "report"]) element(id).replaceChildren();
  say("");
  return latest.signal;
}

async function run() {
  const signal = reset();
  element("progress").hidden = false;
  try {
    await TABS[current].read(element(current).value, signal);
    if (document.querySelector(".card, .picture")) element("status").scrollIntoView();
    offerCounterarguments(document.querySelectorAll(".card"));
  } catch (error) {
    if (signal.aborted) return;
    say(error.message, true);
    if (!element("key-field").hidden && !element("key").value) element("key").focus();
  }
  element("progress").hidden = true;
}

function open(chosen) {
  if (chosen === current) return;
  current = chosen;
  reset();
  for (const name of Object.keys(TABS)) {
    element(`${name}-tab`).ariaSelected = name === chosen;
    element(`${name}-form`).hidden = name !== chosen;
  }
}

async function listModels() {
  // A failure is reported when the reader asks for something.
  const models = await requestJson("models", { onWait() {} }).catch(() => []);
  const listed = Array.from(element("model").options, (option) => option.value);
  for (const { name } of models) if (!listed.includes(name)) element("model").add(new Option(name, name));
}

for (const [name, { example }] of Object.entries(TABS)) {
  const [field, form] = [element(name), element(`${name}-form`)];
  const exampleButton = form.querySelector(".example");
  element(`${name}-tab`).addEventListener("click", () => open(name));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run();
  });
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  });
  field.addEventListener("input", () => {
    // The example must never replace what a reader has typed.
    exampleButton.hidden = field.value !== "";
  });
  exampleButton.addEventListener("click", () => {
    field.value = example;
    run();
  });
}

document.querySelector("[role=tablist]").addEventListener("keydown", (event) => {
  const name = { ArrowLeft: "text", ArrowRight: "thread" }[event.key];
  if (!name) return;
  element(`${name}-tab`).focus();
  open(name);
});
for (const id of ["model", "sensitivity"]) {
  element(id).addEventListener("change", () => element(current).value.trim() && run());
}
element("key").addEventListener("change", listModels);
element("choose").addEventListener("click", () => element("file").click());
element("file").addEventListener("change", async ({ target }) => {
  try {
    element("thread").value = await readFile(target.files[0]);
    element("thread").dispatchEvent(new Event("input"));
    run();
  } catch (error) {
    reset();
    say(error.message, true);
  }
  target.value = "";
});
listModels();
