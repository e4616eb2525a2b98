import type { Passage } from "./passage";

const CONTEXT_CHARACTERS = 600;
const FURTHEST_BACK = 500;
const SMALLEST_INDENT = 8;

/** The end of what a passage follows or, at the start of a reply, of the comment it answers. */
export function contextOf(passages: Passage[], index: number): string | null {
  const posts = postsOf(passages[index]);
  const post = posts.at(-1);
  const indent = post ? leftOf(post) : Number.NEGATIVE_INFINITY;
  const before = passages
    .slice(Math.max(0, index - FURTHEST_BACK), index)
    .findLast((other) => other.prose && leadsTo(postsOf(other).at(-1), posts, indent));
  return before ? before.text.slice(-CONTEXT_CHARACTERS).toWellFormed() : null;
}

function postsOf(passage: Passage | undefined): readonly Element[] {
  return passage?.pieces[0]?.setting.posts ?? [];
}

function leadsTo(earlier: Element | undefined, posts: readonly Element[], indent: number): boolean {
  if (!earlier || posts.includes(earlier)) return true;
  // Some threads are flat lists, in which only the indent shows who answers whom.
  return leftOf(earlier) + SMALLEST_INDENT <= indent;
}

function leftOf(element: Element): number {
  return element.getBoundingClientRect().left;
}
