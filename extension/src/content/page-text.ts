import { coalesce } from "../shared/coalesce";
import { downToTheFold, wholePage } from "./filters";
import type { Passage } from "./passage";
import { Reader } from "./reader";
import { inSlices, type Work } from "./slices";
import { Watcher } from "./watcher";

// A page that never stops changing gets about a tenth of the main thread, and no more.
const REST_PER_MS_READ = 10;
const SHORTEST_REST_MS = 200;
const LONGEST_REST_MS = 3_000;

/** Keeps a list of the page's passages up to date. */
export class PageText {
  passages: Passage[] = [];
  complete = false;
  readonly watcher: Watcher;
  private readonly reader: Reader;
  private rest = SHORTEST_REST_MS;
  private timer: number | undefined;

  constructor(
    private readonly onRead: () => void,
    private readonly signal: AbortSignal,
  ) {
    this.watcher = new Watcher(() => this.readSoon(), signal);
    this.reader = new Reader(wholePage, this.watcher.visit);
    this.read();
  }

  private readSoon(): void {
    this.timer ??= window.setTimeout(async () => {
      this.timer = undefined;
      await this.read();
    }, this.rest);
  }

  private readonly read = coalesce(async () => {
    if (this.signal.aborted) return;
    if (!this.complete) {
      this.passages = await inSlices(new Reader(downToTheFold).read());
      this.onRead();
    }
    const began = performance.now();
    this.passages = await inSlices(this.readChanges());
    const rest = this.complete ? (performance.now() - began) * REST_PER_MS_READ : 0;
    this.rest = Math.min(Math.max(rest, SHORTEST_REST_MS), LONGEST_REST_MS);
    this.complete = true;
    this.onRead();
  });

  private *readChanges(): Work<Passage[]> {
    for (const [node, deeply] of this.watcher.takeChanges()) {
      this.reader.forget(node, deeply);
      yield;
    }
    return yield* this.reader.read();
  }
}
