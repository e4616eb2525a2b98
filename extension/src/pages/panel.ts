/** The toolbar's popup. Opening it scans the page, unless that is under way. */

import { coalesce } from "../shared/coalesce";
import { button, el } from "../shared/dom";
import type { Entry, FrameReport, Request } from "../shared/messages";
import { loadSettings, type SiteMode, serverName } from "../shared/settings";
import { hasAccess, hostOf, modeOf, setSiteMode, siteOf } from "../shared/sites";
import { scanTab, survey, tell } from "../shared/tabs";
import { analyseTab, fetchableAddress, isXThread } from "../shared/threads";
import * as words from "../shared/wording";
import { toMarkdown } from "./markdown";
import { byId, refill, setText } from "./page";

class Panel {
  private readonly host: string;
  private entries: Entry[] = [];
  private stopped = false;
  private starting = Promise.resolve();

  constructor(
    private readonly tabId: number,
    private readonly tab: chrome.tabs.Tab,
  ) {
    this.host = hostOf(tab.url);
    setText("host", this.host);
    byId("site").hidden = !this.host;
    byId("scan").onclick = () => this.scan();
    byId("stop").onclick = () => this.stop();
    byId("copy").onclick = () => this.copy();
    byId("analyse").onclick = () => this.analyseThread();
    byId("findings").onkeydown = moveWithArrows;
    for (const mode of ["always", "never"] as const) {
      const box = byId<HTMLInputElement>(mode);
      box.onchange = () => this.setMode(box.checked ? mode : null);
    }
    chrome.runtime.onMessage.addListener(({ type }: Request, sender) => {
      if (type === "changed" && sender.tab?.id === tabId) this.refresh();
    });
  }

  async scan(): Promise<void> {
    this.stopped = false;
    try {
      this.starting = scanTab(this.tabId, this.host);
      await this.starting;
      await this.refresh();
    } catch {
      show("Not checked", words.PROTECTED_PAGE);
    }
  }

  private async stop(): Promise<void> {
    this.stopped = true;
    // A scan that reached the page after the stop would undo it.
    await Promise.allSettled([this.starting]);
    await tell(this.tabId, { type: "stop" });
    await this.refresh();
    byId("scan").focus();
  }

  private async setMode(mode: SiteMode | null): Promise<void> {
    const isSet = await setSiteMode(this.host, mode);
    await (isSet && mode === "always" ? this.scan() : this.refresh());
  }

  private async copy(): Promise<void> {
    const { title = "", url = "" } = this.tab;
    await navigator.clipboard.writeText(toMarkdown(title, url, this.entries));
    setText("copy", "Copied");
  }

  private async analyseThread(): Promise<void> {
    await analyseTab(this.tabId, this.tab.url ?? "");
    window.close();
  }

  private async jumpTo({ id }: Entry): Promise<void> {
    await tell(this.tabId, { type: "reveal", id });
    // The keyboard goes back to the page, where the card has the focus.
    window.close();
  }

  private readonly refresh = coalesce(async () => {
    const { sites, server } = await loadSettings();
    const mode = modeOf(sites, this.host);
    const off = mode === "never";
    offerThread(off ? "" : (this.tab.url ?? ""), serverName(server));
    // Unticking "Never" does not ask for a scan.
    if (off) this.stopped = true;
    const report = this.stopped ? null : (await survey(this.tabId)).report;
    if (report) show(words.headline(report), noteOn(report));
    else if (off) show("Switched off", `${words.SITE_OFF} Nothing is read or sent.`);
    else if (this.stopped) show("Stopped", "The highlights are cleared.");
    else show("Reading…", "");
    this.list(report?.entries ?? []);
    byId<HTMLInputElement>("always").checked = mode === "always" && (await hasAccess(this.host));
    byId<HTMLInputElement>("never").checked = off;
    // A parent domain's choice is changed in the options.
    byId<HTMLInputElement>("never").disabled = off && !sites[siteOf(this.host)];
    byId("controls").hidden = false;
    byId("copy").hidden = !this.entries.length;
    byId("scan").hidden = off || !(this.stopped || report?.problem);
    byId("stop").hidden = !report;
    await this.offerEmbeds(report?.embeds.filter((host) => modeOf(sites, host) !== "never") ?? []);
  });

  private list(entries: Entry[]): void {
    if (JSON.stringify(entries) === JSON.stringify(this.entries)) return;
    this.entries = entries;
    setText("copy", "Copy as Markdown");
    refill(
      "findings",
      entries.map((entry) => row(entry, () => this.jumpTo(entry))),
    );
    if (document.activeElement === document.body) byId("findings").querySelector("button")?.focus();
  }

  private async offerEmbeds(hosts: string[]): Promise<void> {
    const offers = [];
    for (const host of hosts) {
      if (host === this.host || (await hasAccess(host))) continue;
      const allow = () => setSiteMode(host, "embedded").then(this.refresh);
      offers.push(button({ id: `embed-${host}` }, allow, `Read ${host}`));
    }
    byId("embeds").hidden = !offers.length;
    refill("embed-hosts", offers);
  }
}

function show(headline: string, note: string): void {
  setText("headline", headline);
  setText("note", note);
}

function offerThread(address: string, server: string): void {
  const isOnX = isXThread(address);
  byId("thread").hidden = !isOnX && !fetchableAddress(address);
  setText(
    "thread-note",
    isOnX ? "Gathers its posts as you scroll." : `Sends its address to ${server}.`,
  );
}

function noteOn(report: FrameReport): string {
  if (report.problem) return report.problem;
  if (report.busy) return report.entries.length ? "Still reading…" : "";
  if (words.isMostlyForeign(report)) return words.NOT_ENGLISH;
  if (report.muted) return `Not shown: ${words.count(report.muted, "finding")} of a muted type.`;
  if (report.entries.length || !report.englishWords) return "";
  return `Nothing stood out in ${words.count(report.englishWords, "word")}. Fallax looks at reasoning; it does not check facts.`;
}

function row(entry: Entry, jump: () => void): HTMLElement {
  const heading = el(
    "span",
    { class: "heading" },
    el("strong", {}, words.possible(entry.name)),
    entry.quoted && el("span", { class: "tag" }, "Quoted"),
    el("span", { class: "soft" }, `${words.percent(entry.confidence)} sure`),
  );
  const quote = el("span", { class: "quote" }, entry.quote);
  return el("li", {}, button({ id: entry.id }, jump, heading, quote));
}

function moveWithArrows(event: KeyboardEvent): void {
  const rows = Array.from(byId("findings").querySelectorAll("button"));
  const index = rows.indexOf(event.target as HTMLButtonElement);
  const next = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  rows.at(next % rows.length)?.focus();
}

byId("options").onclick = () => chrome.runtime.openOptionsPage().then(() => window.close());
chrome.tabs.query({ active: true, currentWindow: true }).then(([tab]) => {
  if (tab?.id !== undefined) new Panel(tab.id, tab).scan();
});
