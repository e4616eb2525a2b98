import {
  loadSettings,
  parseAddress,
  type Settings,
  type SiteMode,
  updateSettings,
  withKey,
} from "./settings";

/** Empty for anything but a web address. */
export function hostOf(address: string | undefined): string {
  const url = URL.parse(address ?? "");
  return url?.protocol.startsWith("http") ? url.hostname : "";
}

/** A site is the same with and without "www.". */
export function siteOf(host: string): string {
  return host.replace(/\.$/, "").replace(/^www\.(?=.+\.)/, "");
}

export function hostsOf(site: string): string[] {
  const isDomain = /\.[a-z][^.]*$/.test(site);
  return isDomain ? [site, `www.${site}`] : [site];
}

/** "Never" extends to subdomains that have no mode of their own. */
export function modeOf(sites: Settings["sites"], host: string): SiteMode | undefined {
  const site = siteOf(host);
  const isOff = Object.keys(sites).some(
    (key) => sites[key] === "never" && site.endsWith(`.${key}`),
  );
  return sites[site] ?? (isOff ? "never" : undefined);
}

export function sitePattern(host: string): string {
  return `*://${host}/*`;
}

export function hasAccess(host: string): Promise<boolean> {
  return chrome.permissions.contains({ origins: [sitePattern(host)] });
}

/** Browsers refuse this unless it is called straight from a click. */
export function requestAccess(...hosts: string[]): Promise<boolean> {
  return chrome.permissions.request({ origins: hosts.map(sitePattern) });
}

/** Sets a site's mode, and takes or gives back its permission. False if the reader refuses that. */
export async function setSiteMode(host: string, mode: SiteMode | null): Promise<boolean> {
  const site = siteOf(host);
  const save = () =>
    updateSettings(({ sites }) => ({ sites: withKey(sites, site, mode), requested: null }));
  if (mode === "always" || mode === "embedded") {
    // The prompt can close the panel, which leaves the background script to finish.
    const [granted] = await Promise.all([
      requestAccess(...hostsOf(site)),
      updateSettings(() => ({ requested: { site, mode } })),
    ]);
    await (granted ? save() : updateSettings(() => ({ requested: null })));
    return granted;
  }
  await save();
  await Promise.all(hostsOf(site).map(releaseAccess));
  return true;
}

/** Saves the choice that was waiting, if its permission has come. */
export async function saveGrantedMode(): Promise<void> {
  const { requested } = await loadSettings();
  if (!requested || !(await hasAccess(requested.site))) return;
  const { site, mode } = requested;
  await updateSettings(({ sites }) => ({ sites: withKey(sites, site, mode), requested: null }));
}

async function releaseAccess(host: string): Promise<void> {
  const builtIn = chrome.runtime.getManifest().host_permissions?.includes(sitePattern(host));
  if (builtIn || host === parseAddress((await loadSettings()).server).hostname) return;
  await chrome.permissions.remove({ origins: [sitePattern(host)] });
}
