import type { Model, Sensitivity } from "../shared/api";
import { coalesce } from "../shared/coalesce";
import { el } from "../shared/dom";
import { Problem } from "../shared/problem";
import {
  loadPolicy,
  loadSettings,
  type Settings,
  serverBase,
  setMuted,
  updateSettings,
} from "../shared/settings";
import { count } from "../shared/wording";
import { showProblem, testConnection } from "./connection";
import { byId, refill, setText } from "./page";
import { setUpSiteForm, showSites } from "./site-list";

const server = byId<HTMLInputElement>("server");
const apiKey = byId<HTMLInputElement>("apiKey");
const model = byId<HTMLSelectElement>("model");
let models: Model[] = [];

const render = coalesce(async () => {
  const settings = await loadSettings();
  for (const radio of byId("sensitivity").querySelectorAll("input")) {
    radio.checked = radio.value === settings.sensitivity;
  }
  const names = new Set([...models.map(({ name }) => name), settings.model]);
  model.replaceChildren(...Array.from(names, (name) => el("option", {}, name)));
  model.value = settings.model;
  showTypes(settings);
  showSites(settings.sites);
  byId("restore").hidden = !settings.dismissed.length;
  setText("restore", `Restore ${count(settings.dismissed.length, "dismissed finding")}`);
});

function showTypes(settings: Settings): void {
  const known = models.find(({ name }) => name === settings.model)?.fallacies ?? [];
  const others = Object.entries(settings.muted)
    .filter(([muted]) => !known.some(({ id }) => id === muted))
    .map(([id, name]) => ({ id, name, explanation: "" }));
  const items = [...known, ...others].map(({ id, name, explanation }) => {
    const box = el("input", { type: "checkbox", id: `type-${id}` });
    box.checked = !Object.hasOwn(settings.muted, id);
    box.onchange = () => setMuted(id, name, !box.checked);
    return el("li", {}, el("label", { title: explanation }, box, name));
  });
  refill("types", items);
}

function connect(): Promise<void> {
  return testConnection((served) => {
    models = served;
    render();
  });
}

async function saveConnection(): Promise<void> {
  try {
    const typed: Partial<Settings> = {};
    if (!server.disabled) typed.server = server.value = serverBase(server.value);
    if (!apiKey.disabled) typed.apiKey = apiKey.value.trim();
    await updateSettings(() => typed);
    await connect();
  } catch (error) {
    showProblem(Problem.from(error));
  }
}

async function main(): Promise<void> {
  const [settings, policy] = await Promise.all([loadSettings(), loadPolicy()]);
  for (const name of ["server", "apiKey"] as const) {
    byId<HTMLInputElement>(name).value = settings[name];
    byId<HTMLInputElement>(name).disabled = name in policy;
  }
  byId("policy").hidden = !server.disabled && !apiKey.disabled;
  await render();
  byId("options").hidden = false;
  await connect();
}

byId("connection").onchange = saveConnection;
byId("connection").onsubmit = (event) => {
  event.preventDefault();
  saveConnection();
};
byId("sensitivity").onchange = ({ target }) => {
  const sensitivity = (target as HTMLInputElement).value as Sensitivity;
  updateSettings(() => ({ sensitivity }));
};
model.onchange = () => {
  const chosen = model.value;
  updateSettings(() => ({ model: chosen }));
};
byId("restore").onclick = () => updateSettings(() => ({ dismissed: [] }));
setUpSiteForm();
chrome.storage.onChanged.addListener(render);
main();
