import type { Result } from "../shared/api";
import { coalesce } from "../shared/coalesce";
import type { Entry, FrameReport, Preferences } from "../shared/messages";
import { hostOf } from "../shared/sites";
import { NOT_ENGLISH } from "../shared/wording";
import { Card } from "./card";
import { Checker } from "./checker";
import { Choices } from "./choices";
import { Highlights } from "./highlights";
import { locate, type Mark } from "./mark";
import { PageText } from "./page-text";
import type { Passage } from "./passage";
import { followPointer } from "./pointer";
import { readSelection } from "./selection";
import { inSlices, type Work } from "./slices";
import { hideToast, showToast } from "./toast";
import { isWindowShown } from "./visibility";

/** One frame's findings, from when the reader asks for them until `signal` is aborted. */
export class Session {
  private readonly checker: Checker;
  private readonly choices: Choices;
  private readonly highlights: Highlights;
  private readonly card: Card;
  private readonly located = new WeakMap<Passage, { result: Result; marks: Mark[] }>();
  private page: PageText | undefined;
  private selected: Passage[] = [];
  private owesVerdict = false;
  private marks: Mark[] = [];
  private tally = { muted: 0, englishWords: 0, foreignWords: 0, busy: true };
  private announced = "";

  constructor(
    preferences: Preferences,
    private readonly announce: () => void,
    private readonly signal: AbortSignal,
  ) {
    this.checker = new Checker(this.draw, signal);
    this.choices = new Choices(preferences, this.draw);
    this.highlights = new Highlights(signal);
    this.card = new Card(this.choices, (mark) => this.highlights.emphasise(mark), signal);
    followPointer(this.card, () => this.marks, signal);
    // The reader may have been away starting the server.
    window.addEventListener("focus", () => this.checker.problem && this.resume(), { signal });
    // The browser clears the badge on leaving, even for a page that it keeps for Back.
    window.addEventListener("pageshow", announce, { signal });
  }

  scan(): void {
    this.page ??= new PageText(() => this.update(), this.signal);
    this.resume();
  }

  async checkSelection(text: string): Promise<void> {
    showToast("Checking the selection…", { stays: true });
    this.selected = await readSelection(text);
    this.owesVerdict = true;
    this.resume();
  }

  /** Every frame is told, so that a card left open in another one closes. */
  reveal(id: string): void {
    const mark = this.marks.find((other) => other.id === id);
    if (mark) this.card.reveal(mark);
    else this.card.close();
  }

  setPreferences(preferences: Preferences): void {
    if (preferences.revision !== this.choices.preferences.revision) this.checker.forgetResults();
    this.choices.preferences = preferences;
    // A new permission may have opened a frame to the scan.
    this.announced = "";
    this.resume();
  }

  report(): FrameReport {
    const frames = this.page?.watcher.shownFrames() ?? [];
    const large = frames.filter((frame) => frame.clientWidth > 320 && frame.clientHeight > 120);
    return {
      ...this.tally,
      scanning: this.page !== undefined,
      problem: this.checker.problem,
      entries: isWindowShown() ? this.marks.map(toEntry) : [],
      embeds: large.map((frame) => hostOf(frame.src)).filter(Boolean),
    };
  }

  private get passages(): Passage[] {
    return (this.page?.passages ?? []).concat(this.selected);
  }

  private resume(): void {
    this.checker.problem = null;
    this.update();
  }

  private update(): void {
    this.checker.check([this.page?.passages ?? [], this.selected]);
    this.draw();
  }

  private readonly draw = coalesce(async () => {
    const verdictIsDue = this.owesVerdict && !this.checker.isBusyWith(this.selected);
    const { marks, tally } = await inSlices(this.collect());
    if (this.signal.aborted) return;
    this.marks = marks;
    this.tally = tally;
    this.highlights.draw(marks);
    this.card.follow(marks);
    if (verdictIsDue) this.showVerdict();
    const watcher = this.page?.watcher;
    const frames = [watcher?.frameLoads, watcher?.shownFrames().length];
    const state = JSON.stringify([tally, this.checker.problem, frames, marks.map(({ id }) => id)]);
    if (state !== this.announced) this.announce();
    this.announced = state;
  });

  private showVerdict(): void {
    this.owesVerdict = false;
    const { selected, checker } = this;
    const found = new Set(selected.flatMap((passage) => this.marksIn(passage).map(({ id }) => id)));
    const first = this.marks.find(({ id }) => found.has(id));
    if (first) {
      hideToast();
      this.card.open(first, true);
    } else {
      const foreign = selected.some((passage) => checker.resultFor(passage)?.skipped);
      const nothing = found.size ? "Only muted or dismissed findings" : "No fallacies found";
      showToast(checker.problem ?? (foreign ? NOT_ENGLISH : `${nothing} in the selection.`));
    }
  }

  private *collect(): Work<{ marks: Mark[]; tally: Session["tally"] }> {
    const busy = this.checker.isBusyWith(this.passages) || this.page?.complete === false;
    const tally = { muted: 0, englishWords: 0, foreignWords: 0, busy };
    // By id, because a selection may find again what the scan found.
    const marks = new Map<string, Mark>();
    for (const passage of this.passages) {
      const result = this.checker.resultFor(passage);
      if (!result) continue;
      if (result.skipped) tally.foreignWords += passage.words;
      // A label is too short for the server to tell its language.
      else if (passage.prose) tally.englishWords += passage.words;
      for (const mark of this.marksIn(passage)) {
        if (this.choices.isMuted(mark.finding)) tally.muted++;
        else if (!this.choices.isDismissed(mark.finding)) marks.set(mark.id, mark);
        yield;
      }
    }
    return { marks: [...marks.values()], tally };
  }

  private marksIn(passage: Passage): Mark[] {
    const result = this.checker.resultFor(passage);
    if (!result?.findings.length) return [];
    let known = this.located.get(passage);
    if (known?.result !== result) {
      known = {
        result,
        marks: result.findings.flatMap((finding) => locate(passage, finding) ?? []),
      };
      this.located.set(passage, known);
    }
    // A range collapses when its text leaves the page.
    return known.marks.filter(({ ranges }) => !ranges.some((range) => range.collapsed));
  }
}

function toEntry({ id, quoted, finding }: Mark): Entry {
  const { quote, fallacy, name, confidence, explanation, question } = finding;
  return { id, quoted, quote, fallacy, name, confidence, explanation, question };
}
