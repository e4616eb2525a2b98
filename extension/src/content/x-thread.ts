/**
 * Pieces an x.com thread together. The page holds only the rows near the screen, and names no
 * parents: a post answers the one above it, unless an empty row parts them.
 */

import type { Post } from "../shared/api";

const ROW = '[data-testid="cellInnerDiv"]';
const POST = 'article[data-testid="tweet"]';
// Around a post it marks an advert. Inside one it marks any video.
const ADVERT = '[data-testid="placementTracking"]';
const NOT_QUOTED = ":not(article [aria-labelledby] *)";
// The server would take an empty text for a deleted post.
const NO_TEXT = "[no text]";

type Sighting = Omit<Post, "parent">;
/** What lies between two posts. A heading, such as "Discover more", ends the thread. */
type Gap = "none" | "divider" | "heading";

export class XThread {
  private readonly seen = new Map<string, Sighting>();
  private readonly below = new Map<string, { id: string; gap: Gap }>();
  private onPage: string[] = [];

  constructor(private readonly claim: string) {}

  /** Takes in the rows that are on the page now. */
  read(): void {
    this.onPage = [];
    let gap: Gap = "none";
    for (const row of document.querySelectorAll(`main ${ROW}, main h2:not(article *)`)) {
      const article = row.querySelector(POST);
      const post = article && !article.closest(ADVERT) && sightingOf(article);
      if (post) {
        this.add(post, gap);
        gap = "none";
      } else if (row.matches("h2")) {
        gap = "heading";
      } else if (gap === "none" && (article || !row.textContent?.trim())) {
        gap = "divider";
      }
    }
  }

  /**
   * The claim, and the posts that are known to follow on from it. A row that was reached by a
   * jump could as well be a suggestion as a reply, so it waits until the rows between are seen.
   */
  gathered(): { posts: Post[]; hasSkipped: boolean } {
    const posts = new Map<string, Post>();
    let post = this.seen.get(this.claim);
    let parent: string | null = null;
    while (post && !posts.has(post.id)) {
      posts.set(post.id, { ...post, parent });
      const next = this.below.get(post.id);
      if (next?.gap === "heading") return { posts: [...posts.values()], hasSkipped: false };
      parent = next?.gap === "none" ? post.id : this.claim;
      post = next && this.seen.get(next.id);
    }
    return { posts: [...posts.values()], hasSkipped: !this.onPage.some((id) => posts.has(id)) };
  }

  private add(post: Sighting, gap: Gap): void {
    const above = this.onPage.at(-1);
    if (above) this.below.set(above, { id: post.id, gap });
    this.onPage.push(post.id);
    // A post that the reader opened with "Show more" may be drawn short again.
    if (post.text.length >= (this.seen.get(post.id)?.text.length ?? 0)) {
      this.seen.set(post.id, post);
    }
  }
}

function sightingOf(article: Element): Sighting | undefined {
  const link = article.querySelector<HTMLAnchorElement>(`a:has(time)${NOT_QUOTED}`);
  const [, author, id] = link?.pathname.match(/^\/(\w+)\/status\/(\d+)/) ?? [];
  if (!author || !id) return undefined;
  const body = article.querySelector(`[data-testid="tweetText"]${NOT_QUOTED}`);
  return { id, author, text: (body && textOf(body).trim().toWellFormed()) || NO_TEXT };
}

/** Emoji are drawn as images. */
function textOf(node: Node): string {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLImageElement) return node.alt;
  return Array.from(node.childNodes, textOf).join("");
}
