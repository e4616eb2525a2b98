import { readFileSync } from "node:fs";

const project = JSON.parse(readFileSync("package.json", "utf8"));

export const ICON_SIZES = [16, 32, 48, 128];

const icons = Object.fromEntries(ICON_SIZES.map((size) => [size, `icons/${size}.png`]));

const common = {
  manifest_version: 3,
  name: "Fallax",
  version: project.version,
  description: project.description,
  icons,
  action: { default_title: "Fallax", default_icon: icons },
  options_ui: { page: "options.html", open_in_tab: true },
  commands: { _execute_action: { suggested_key: { default: "Alt+Shift+F" } } },
  permissions: ["activeTab", "contextMenus", "scripting", "storage"],
  // For a server on this machine. Any other host is asked for when the reader names it.
  host_permissions: ["*://127.0.0.1/*", "*://localhost/*"],
  optional_host_permissions: ["*://*/*"],
  // Firefox's default policy rewrites http to https, which cuts off a server on the local network.
  content_security_policy: {
    // A thread's report has its styles inline, and its frame inherits this policy.
    extension_pages:
      "default-src 'self'; connect-src http: https:; style-src 'self' 'unsafe-inline'",
  },
};

export const manifests = {
  chrome: {
    ...common,
    minimum_chrome_version: "140",
    background: { service_worker: "background.js" },
    storage: { managed_schema: "policy.json" },
  },
  firefox: {
    ...common,
    action: { ...common.action, default_area: "navbar" },
    background: { scripts: ["background.js"] },
    browser_specific_settings: {
      gecko: {
        id: "fallax@fallax",
        strict_min_version: "153.0",
        // Analysing a thread sends its address, or its posts with their authors' handles.
        data_collection_permissions: { required: ["websiteContent", "browsingActivity"] },
      },
    },
  },
};
