import { choices, requestJson } from "./api.js";
import { create, element, say } from "./dom.js";

function highlight(finding, number) {
  const link = create("a", {
    id: `passage-${number}`,
    href: `#finding-${number}`,
    title: `Possible ${finding.name.toLowerCase()}`,
  });
  link.dataset.number = number;
  link.append(create("mark", {}, finding.quote));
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
  item.querySelector("details p").hidden = !similar?.counterargument;
  for (const [name, value] of Object.entries(finding.details)) {
    const label = create("span", { className: "faint" }, name[0].toUpperCase() + name.slice(1));
    item.querySelector(".details").append(create("li", {}, label, " ", create("bdi", {}, value)));
  }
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
}

export async function checkText(text, signal) {
  say("Reading…");
  const { results } = await requestJson("analyze", { body: { texts: [text], ...choices() }, signal });
  show(text, results[0]);
}
