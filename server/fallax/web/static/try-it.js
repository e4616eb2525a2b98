const EXAMPLE = `The council votes on Thursday on whether to close Mill Street to cars on Saturdays. The trial would run for six months and cost about £40,000, mostly for signs and a temporary bus stop.

I have run a shop there for eleven years, and I am against it. If we give up Saturdays, next it will be the whole week, then the whole town centre, and before long nobody will be allowed to own a car at all. Deliveries are a real worry too, since the plan does not say where vans may stop.

Councillor Hale says that footfall rose in other towns. But why should anyone listen to a failed estate agent who cannot even keep his own garden tidy?

The consultation closes on Wednesday at noon, and forms are available at the library. Either you stand with us against this scheme, or you want the high street to die.`;

const element = (id) => document.getElementById(id);
let latest = new AbortController();

function say(message, isError = false) {
  element("status").textContent = message;
  element("status").classList.toggle("error", isError);
}

async function analyze(text, signal) {
  const key = element("key").value.trim();
  const response = await fetch("v1/analyze", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ texts: [text], sensitivity: element("sensitivity").value }),
    signal,
  }).catch(() => {
    throw new Error("The server did not answer. Is it still running?");
  });
  const body = await response.json();
  if (response.status === 401) {
    element("key-field").hidden = false;
    element("key").focus();
    throw new Error(key ? body.detail : "This server needs an API key. Ask its admin for one.");
  }
  if (!response.ok) throw new Error(body.detail);
  return body.results[0];
}

function highlight(finding, number) {
  const link = Object.assign(document.createElement("a"), {
    id: `passage-${number}`,
    href: `#finding-${number}`,
    title: `Possible ${finding.name.toLowerCase()}`,
  });
  link.dataset.number = number;
  link.append(Object.assign(document.createElement("mark"), { textContent: finding.quote }));
  return link;
}

function card(finding, number) {
  const item = element("card").content.firstElementChild.cloneNode(true);
  const [similar] = finding.cases;
  const texts = {
    name: `${number}. Possible ${finding.name.toLowerCase()}`,
    confidence: `${Math.round(finding.confidence * 100)}% sure`,
    quote: finding.quote,
    explanation: finding.explanation,
    question: finding.question,
    case: similar?.text,
    counterargument: similar?.counterargument,
  };
  for (const [name, text] of Object.entries(texts)) item.querySelector(`.${name}`).textContent = text;
  item.id = `finding-${number}`;
  item.querySelector(".name").href = `#passage-${number}`;
  item.querySelector("details").hidden = !similar;
  return item;
}

function summary({ findings, skipped, skipped_spans }) {
  if (skipped && !findings.length) return "This text is not in English, so it was skipped.";
  const counts = ["No fallacies found.", "1 possible fallacy."];
  const found = counts[findings.length] ?? `${findings.length} possible fallacies.`;
  return skipped_spans.length ? `${found} The parts that are not in English were skipped.` : found;
}

function show(text, result) {
  // The server counts code points, and a JavaScript string counts UTF-16 units.
  const characters = Array.from(text);
  const pieces = [];
  let position = 0;
  for (const [index, finding] of result.findings.entries()) {
    pieces.push(characters.slice(position, finding.start).join(""), highlight(finding, index + 1));
    position = finding.end;
  }
  element("reading").replaceChildren(...pieces, characters.slice(position).join(""));
  element("findings").replaceChildren(...result.findings.map((found, index) => card(found, index + 1)));
  element("result").hidden = !result.findings.length;
  say(summary(result));
  if (result.findings.length) element("status").scrollIntoView();
}

async function check() {
  latest.abort();
  const { signal } = (latest = new AbortController());
  const text = element("text").value.toWellFormed();
  element("result").hidden = true;
  say("Reading…");
  try {
    show(text, await analyze(text, signal));
  } catch (error) {
    if (!signal.aborted) say(error.message, true);
  }
}

element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});
element("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) check();
});
element("text").addEventListener("input", () => {
  // The example must never replace what a reader has typed.
  element("example").hidden = element("text").value !== "";
});
element("sensitivity").addEventListener("change", () => element("text").value.trim() && check());
element("example").addEventListener("click", () => {
  element("text").value = EXAMPLE;
  check();
});
