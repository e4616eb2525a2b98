import { button, el } from "../shared/dom";
import { parseAddress, type Settings, type SiteMode } from "../shared/settings";
import { setSiteMode } from "../shared/sites";
import { byId, refill } from "./page";

const MODES: Record<SiteMode, string> = {
  always: "Always scan",
  embedded: "Scan when embedded",
  never: "Never scan",
};

export function showSites(sites: Settings["sites"]): void {
  const rows = Object.entries(sites).map(([host, mode]) => {
    const select = el("select", { id: `mode-${host}`, "aria-label": host }, ...modeOptions());
    select.value = mode;
    select.onchange = () => setSiteMode(host, select.value as SiteMode);
    const label = { class: "quiet", "aria-label": `Remove ${host}` };
    const remove = button(label, () => setSiteMode(host, null), "Remove");
    return el("li", { class: "row" }, el("span", {}, host), select, remove);
  });
  refill("sites", rows);
}

export function setUpSiteForm(): void {
  const site = byId<HTMLInputElement>("site");
  const mode = byId<HTMLSelectElement>("site-mode");
  mode.append(...modeOptions());
  site.oninput = () => site.setCustomValidity("");
  byId("add-site").onsubmit = (event) => {
    event.preventDefault();
    try {
      setSiteMode(parseAddress(site.value).hostname, mode.value as SiteMode);
      site.value = "";
    } catch {
      site.setCustomValidity("Type a site's name, such as example.com.");
      site.reportValidity();
    }
  };
}

function modeOptions(): HTMLElement[] {
  return Object.entries(MODES).map(([value, label]) => el("option", { value }, label));
}
