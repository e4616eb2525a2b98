import { Problem } from "./problem";

const LONGEST_WAIT_SECONDS = 120;

export function pause(seconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, seconds * 1000));
}

/** Asks again for as long as the server says that it is busy, and names a bearable wait. */
export async function patiently<T>(
  request: () => Promise<T>,
  signal: AbortSignal,
  onWait?: (seconds: number) => void,
): Promise<T> {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      const { retryAfter } = Problem.from(error);
      if (!retryAfter || retryAfter > LONGEST_WAIT_SECONDS) throw error;
      onWait?.(retryAfter);
      await pause(retryAfter);
      signal.throwIfAborted();
    }
  }
}
