export type ProblemKind = "address" | "down" | "key" | "permission" | "service" | "other";

/** A failure whose message tells the reader what to do next. */
export class Problem extends Error {
  constructor(
    readonly kind: ProblemKind,
    message: string,
  ) {
    super(message);
  }

  static from(error: unknown): Problem {
    if (error instanceof Problem) return error;
    return new Problem("other", error instanceof Error ? error.message : String(error));
  }
}
