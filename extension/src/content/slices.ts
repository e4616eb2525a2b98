/** Work that yields wherever it may be paused. */
export type Work<T = void> = Generator<void, T, void>;

// Half a frame at 60 Hz.
const SLICE_MS = 8;

/** Runs work in short tasks, so that the page stays responsive however large it is. */
export async function inSlices<T>(work: Work<T>): Promise<T> {
  for (;;) {
    const deadline = performance.now() + SLICE_MS;
    do {
      const step = work.next();
      if (step.done) return step.value;
    } while (performance.now() < deadline);
    await nextTask();
  }
}

/** Unlike a timer, a message is neither delayed nor throttled in a background tab. */
function nextTask(): Promise<unknown> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}
