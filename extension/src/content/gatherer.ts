import { button, el } from "../shared/dom";
import { ask } from "../shared/messages";
import { Problem } from "../shared/problem";
import { count } from "../shared/wording";
import { Overlay } from "./overlay";
import { XThread } from "./x-thread";

/** Gathers an x.com thread while the reader scrolls. Nothing is sent until they press Analyse. */
export class Gatherer {
  private readonly path = location.pathname.replace(/\/$/, "");
  private readonly thread = new XThread(this.path.replace(/.*\//, ""));
  private readonly observer = new MutationObserver(() => this.read());
  private readonly overlay = new Overlay({
    class: "toast gatherer",
    role: "dialog",
    tabindex: "-1",
    "aria-label": "Analyse this thread",
  });
  private readonly tally = el("h2");
  private readonly advice = el("p", { role: "status" });
  private readonly notice = el("p", { class: "soft" });
  private hasLeft = false;
  private readonly send = button({ class: "primary" }, () => this.analyse(), "Analyse");

  constructor() {
    this.overlay.box.append(
      this.tally,
      this.advice,
      this.notice,
      el(
        "div",
        {},
        this.send,
        button({ class: "quiet" }, () => this.close(), "Cancel"),
      ),
    );
    this.overlay.show();
    this.observer.observe(document.body, { childList: true, characterData: true, subtree: true });
    this.read();
    // Not the button, since the space bar should scroll the thread rather than send it.
    this.overlay.box.focus({ preventScroll: true });
  }

  get isOpen(): boolean {
    return this.overlay.host.isConnected;
  }

  get isGathering(): boolean {
    return this.isOpen && !this.hasLeft;
  }

  nameServer(name: string): void {
    this.notice.textContent = `Analyse sends the posts and their authors' handles to ${name}.`;
  }

  close(): void {
    this.observer.disconnect();
    this.overlay.hide();
  }

  private read(): void {
    // A picture opens over the thread, under an address of its own.
    if (location.pathname.replace(/\/((photo|video)\/\d+)?$/, "") !== this.path) {
      this.hasLeft = true;
      this.observer.disconnect();
      this.advice.textContent = "You have left the thread, so no more is read.";
      return;
    }
    this.thread.read();
    const { posts, hasSkipped } = this.thread.gathered();
    this.tally.textContent = `${count(posts.length, "post")} gathered`;
    this.send.disabled = !posts.length;
    let advice = "Scroll down to gather more replies.";
    if (!posts.length) advice = "Scroll to the post that you opened, to start from there.";
    else if (hasSkipped) advice = "Some posts went by unread. Scroll back over them.";
    if (this.advice.textContent !== advice) this.advice.textContent = advice;
  }

  private async analyse(): Promise<void> {
    this.send.disabled = true;
    try {
      // X hides some replies, and gives no sign of how many.
      await ask("analyseThread", { posts: this.thread.gathered().posts, partial: true });
      this.close();
    } catch (error) {
      this.advice.textContent = `Not sent. ${Problem.from(error).message}`;
      this.send.disabled = false;
    }
  }
}
