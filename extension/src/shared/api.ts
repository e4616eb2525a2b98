/** The parts of the server's wire types (schema.py, thread_schema.py) that the extension uses. */

export type Sensitivity = "strict" | "balanced" | "eager";

export interface FallacyType {
  id: string;
  name: string;
  explanation: string;
}

export interface Finding {
  /** In code points, where JavaScript counts UTF-16 units. */
  start: number;
  end: number;
  quote: string;
  fallacy: string;
  name: string;
  confidence: number;
  explanation: string;
  question: string;
  cases: { text: string; counterargument: string }[];
  details?: Record<string, string>;
}

export interface Result {
  findings: Finding[];
  skipped: "not_english" | null;
}

export interface Model {
  name: string;
  fallacies: FallacyType[];
}

export interface Post {
  id: string;
  parent: string | null;
  author: string;
  text: string;
}

export type Thread = { url: string } | { posts: Post[]; partial: boolean };

export interface Job {
  status: "queued" | "running" | "done" | "failed";
  error: string | null;
}

/** What a dismissal or a report is about. */
export type Claim = Pick<Finding, "quote" | "fallacy">;

export function claimKey({ quote, fallacy }: Claim): string {
  return `${fallacy}\n${quote}`;
}
