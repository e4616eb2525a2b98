import { loadSettings, parseAddress, type SiteMode, updateSettings, withKey } from "./settings";

/** Empty for anything but a web address. */
export function hostOf(address: string | undefined): string {
  const url = URL.parse(address ?? "");
  return url?.protocol.startsWith("http") ? url.hostname : "";
}

export function sitePattern(host: string): string {
  return `*://${host}/*`;
}

export function hasAccess(host: string): Promise<boolean> {
  return chrome.permissions.contains({ origins: [sitePattern(host)] });
}

/** Browsers refuse this unless it is called straight from a click. */
export function requestAccess(host: string): Promise<boolean> {
  return chrome.permissions.request({ origins: [sitePattern(host)] });
}

/** Sets a site's mode, and takes or gives back the permission that goes with it. */
export async function setSiteMode(host: string, mode: SiteMode | null): Promise<void> {
  const save = (saved: SiteMode | null) =>
    updateSettings(({ sites }) => ({ sites: withKey(sites, host, saved) }));
  if (mode === "always" || mode === "embedded") {
    // The prompt can close the panel, so the choice is saved before it is answered.
    const [granted] = await Promise.all([requestAccess(host), save(mode)]);
    if (!granted) await save(null);
  } else {
    await save(mode);
    await releaseAccess(host);
  }
}

async function releaseAccess(host: string): Promise<void> {
  const builtIn = chrome.runtime.getManifest().host_permissions?.includes(sitePattern(host));
  if (builtIn || host === parseAddress((await loadSettings()).server).hostname) return;
  await chrome.permissions.remove({ origins: [sitePattern(host)] });
}
