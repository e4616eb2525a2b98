import { coalesce } from "../shared/coalesce";
import { loadSettings } from "../shared/settings";
import { hasAccess, hostsOf, sitePattern } from "../shared/sites";

/** Has the browser add the content script to the "always" sites, and to no others. */
export const registerAlwaysOnSites = coalesce(async () => {
  const matches = [];
  for (const [site, mode] of Object.entries((await loadSettings()).sites)) {
    if (mode !== "always") continue;
    for (const host of hostsOf(site)) if (await hasAccess(host)) matches.push(sitePattern(host));
  }
  const [registered] = await chrome.scripting.getRegisteredContentScripts();
  const script = { id: "always-on", matches, js: ["content.js", "autostart.js"] };
  if (!matches.length) await chrome.scripting.unregisterContentScripts();
  else if (registered) await chrome.scripting.updateContentScripts([script]);
  else await chrome.scripting.registerContentScripts([script]);
});
