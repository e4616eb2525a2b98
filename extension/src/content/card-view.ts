import { button, el } from "../shared/dom";
import { Problem } from "../shared/problem";
import { percent, possible } from "../shared/wording";
import { counterargumentView } from "./counterargument";
import type { Mark } from "./mark";

const METER_STEPS = 5;

export interface CardActions {
  step(mark: Mark, by: 1 | -1): void;
  dismiss(mark: Mark): void;
  mute(mark: Mark): void;
  report(mark: Mark): Promise<void>;
  serverName(): string;
  counterargumentHost(): Promise<string | null>;
}

interface Frame {
  close(): void;
  /** To be called when the card has grown by itself. */
  resized(): void;
}

export function cardView(mark: Mark, actions: CardActions, frame: Frame): HTMLElement[] {
  const icon = (label: string, glyph: string, onClick: () => void) =>
    button({ class: "quiet icon", "aria-label": label, title: label }, onClick, glyph);
  const header = el(
    "div",
    { class: "head" },
    el("h2", { id: "title" }, possible(mark.finding.name)),
    icon("Previous finding", "‹", () => actions.step(mark, -1)),
    icon("Next finding", "›", () => actions.step(mark, 1)),
    icon("Close", "×", frame.close),
  );
  const explanation = body(mark);
  actions.counterargumentHost().then((host) => {
    if (!host) return;
    const route = { server: actions.serverName(), host };
    explanation.after(counterargumentView(mark.finding.quote, route, frame.resized));
    frame.resized();
  });
  return [header, explanation, footer(mark, actions)];
}

function body({ finding, quoted, ranges }: Mark): HTMLElement {
  const [similar] = finding.cases;
  const section = (name: string, label: string, ...content: HTMLElement[]) =>
    el("section", { class: name }, el("h3", { class: "label" }, label), ...content);
  return el(
    "div",
    { id: "body", class: "body" },
    el(
      "p",
      { class: "sureness soft" },
      meter(finding.confidence),
      `${percent(finding.confidence)} sure`,
      quoted && el("span", { class: "tag" }, "Quoted speech"),
    ),
    // Screen readers pass over highlights, so the card always carries the passage.
    el("blockquote", { class: ranges.length ? "spoken" : "" }, finding.quote),
    el("p", {}, finding.explanation, quoted && " The writer is quoting this, and may not agree."),
    details(finding.details ?? {}),
    section("question", "Ask yourself", el("p", {}, finding.question)),
    similar &&
      section(
        "case",
        "A similar case",
        el("blockquote", {}, similar.text),
        el(
          "p",
          { class: "soft" },
          similar.counterargument && `In reply: ${similar.counterargument}`,
        ),
      ),
  );
}

function details(named: Record<string, string>): HTMLElement | undefined {
  const items = Object.entries(named).map(([name, value]) =>
    el("div", {}, el("dt", { class: "label" }, name), el("dd", {}, value)),
  );
  return items.length ? el("dl", {}, ...items) : undefined;
}

function meter(confidence: number): HTMLElement {
  const steps = Array.from({ length: METER_STEPS }, (_, step) =>
    el("span", { class: step < Math.round(confidence * METER_STEPS) ? "filled" : "" }),
  );
  return el("span", { class: "meter", "aria-hidden": "true" }, ...steps);
}

function footer(mark: Mark, actions: CardActions): HTMLElement {
  const quiet = { class: "quiet" };
  const report = button(quiet, confirmReport, "Report as wrong");
  const choices = [
    button(quiet, () => actions.dismiss(mark), "Dismiss"),
    button(quiet, () => actions.mute(mark), "Mute this type"),
    report,
  ];
  const element = el("div", { class: "foot" }, ...choices);

  function confirmReport(): void {
    const notice = el(
      "p",
      { id: "notice", role: "status" },
      `This sends the passage to ${actions.serverName()}, which keeps it for its admin.`,
    );
    const send = button(
      { class: "primary", "aria-describedby": "notice" },
      sendReport,
      "Send report",
    );
    // Cancel takes the place of the button just pressed, so that a double click sends nothing.
    element.replaceChildren(notice, send, button(quiet, cancel, "Cancel"));
    send.focus({ preventScroll: true });

    async function sendReport(): Promise<void> {
      send.disabled = true;
      await actions.report(mark).catch((error) => {
        notice.textContent = `Not sent. ${Problem.from(error).message}`;
        send.disabled = false;
      });
    }
  }

  function cancel(): void {
    element.replaceChildren(...choices);
    report.focus({ preventScroll: true });
  }

  return element;
}
