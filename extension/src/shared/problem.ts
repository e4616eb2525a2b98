export type ProblemKind =
  "address" | "busy" | "down" | "key" | "missing" | "permission" | "service" | "other";

/** A failure whose message tells the reader what to do next. */
export class Problem extends Error {
  constructor(
    readonly kind: ProblemKind,
    message: string,
    /** The seconds for which a busy server asked to be left alone. */
    readonly retryAfter?: number,
  ) {
    super(message);
  }

  static from(error: unknown): Problem {
    if (error instanceof Problem) return error;
    return new Problem("other", error instanceof Error ? error.message : String(error));
  }
}
