import type { Result } from "../shared/api";
import { coalesce } from "../shared/coalesce";
import { ask, type Payload } from "../shared/messages";
import { patiently } from "../shared/patience";
import { Problem } from "../shared/problem";
import { contextOf } from "./context";
import type { Passage } from "./passage";
import { inSlices, type Work } from "./slices";
import { Tickers } from "./tickers";

// Small enough that what scrolls into view never waits long behind a request.
const BATCH_CHARACTERS = 3_000;
const BATCH_TEXTS = 48;
const ATTEMPTS = 3;
// A name or a caption seldom holds an argument, so it waits for everything else.
const FRAGMENT_WORDS = 3;

interface Waiting {
  passage: Passage;
  run: Passage[];
  index: number;
  distance: number;
}

/** Has each distinct text checked once, those nearest the screen first. */
export class Checker {
  problem: string | null = null;
  private results = new Map<string, Result>();
  private runs: Passage[][] = [];
  private tickers = new Tickers();
  private needsSorting = false;

  constructor(
    private readonly onProgress: () => void,
    private readonly signal: AbortSignal,
  ) {
    const sortAgain = () => {
      this.needsSorting = true;
    };
    window.addEventListener("scroll", sortAgain, { capture: true, passive: true, signal });
  }

  resultFor(passage: Passage): Result | undefined {
    return this.results.get(passage.text);
  }

  isBusyWith(passages: Passage[]): boolean {
    return !this.problem && passages.some((passage) => this.isUnchecked(passage));
  }

  /** A passage takes its context from its own run, so the page and a selection are kept apart. */
  check(runs: Passage[][]): void {
    this.runs = runs;
    this.followTickers();
    this.needsSorting = true;
    this.drain();
  }

  /** A reply that is still on its way goes to the old map, and is never seen. */
  forgetResults(): void {
    this.results = new Map();
    this.tickers = new Tickers();
  }

  private readonly drain = coalesce(async () => {
    let queue: Waiting[] = [];
    while (!this.signal.aborted && !this.problem) {
      if (this.needsSorting) {
        this.needsSorting = false;
        queue = await inSlices(this.sort(this.runs));
      }
      if (!queue.length || this.signal.aborted) return;
      await this.send(takeBatch(queue));
      // A clock may have ticked while its first reading was away.
      if (this.needsSorting) this.followTickers();
      this.onProgress();
    }
  });

  private *sort(runs: Passage[][]): Work<Waiting[]> {
    const nearest = new Map<string, Waiting>();
    const probe = new Range();
    for (const run of runs) {
      for (const [index, passage] of run.entries()) {
        if (!this.isUnchecked(passage)) continue;
        const isFragment = passage.words <= FRAGMENT_WORDS;
        const distance = isFragment ? Number.MAX_SAFE_INTEGER : distanceFromScreen(passage, probe);
        if (distance < (nearest.get(passage.text)?.distance ?? Number.POSITIVE_INFINITY)) {
          nearest.set(passage.text, { passage, run, index, distance });
        }
        yield;
      }
    }
    return [...nearest.values()].sort((a, b) => a.distance - b.distance);
  }

  private async send(batch: Waiting[]): Promise<void> {
    const { results, tickers } = this;
    try {
      const texts = batch.map(({ passage }) => passage.text);
      const contexts = await inSlices(contextsOf(batch));
      const answers = await patiently(() => analyze({ texts, contexts }), this.signal);
      for (const [number, { passage }] of batch.entries()) {
        const result = answers[number] as Result;
        results.set(passage.text, result);
        if (!result.findings.length) tickers.watch(passage.text);
      }
    } catch (error) {
      this.problem = Problem.from(error).message;
    }
  }

  private followTickers(): void {
    this.tickers.follow(this.runs.flat().map(({ text }) => text));
  }

  private isUnchecked({ text }: Passage): boolean {
    return !this.results.has(text) && !this.tickers.has(text);
  }
}

function* contextsOf(batch: Waiting[]): Work<(string | null)[]> {
  const contexts = [];
  for (const { run, index } of batch) {
    contexts.push(contextOf(run, index));
    yield;
  }
  return contexts;
}

function distanceFromScreen({ pieces }: Passage, probe: Range): number {
  const [first, last] = [pieces[0], pieces.at(-1)];
  if (!first || !last) return 0;
  probe.setStart(first.node, Math.min(first.offset, first.node.length));
  probe.setEnd(last.node, Math.min(last.offset + last.end - last.start, last.node.length));
  const { top, bottom } = probe.getBoundingClientRect();
  return Math.max(0, top - innerHeight, -bottom);
}

/** What is on screen shares a request with nothing else, so that it comes back sooner. */
function takeBatch(queue: Waiting[]): Waiting[] {
  const onScreen = queue[0]?.distance === 0;
  let characters = 0;
  const size = queue.findIndex(({ passage, distance }, number) => {
    const isFull = characters >= BATCH_CHARACTERS || number === BATCH_TEXTS;
    characters += passage.text.length;
    return isFull || (onScreen && distance > 0);
  });
  return queue.splice(0, size < 0 ? queue.length : size);
}

/** The browser may stop the background script mid-request. Asking again starts it anew. */
async function analyze(batch: Payload<"analyze">, attemptsLeft = ATTEMPTS): Promise<Result[]> {
  try {
    return await ask("analyze", batch);
  } catch (error) {
    if (error instanceof Problem) throw error;
    if (attemptsLeft > 1) return analyze(batch, attemptsLeft - 1);
    throw new Problem("other", "The browser interrupted the scan. Try again.");
  }
}
