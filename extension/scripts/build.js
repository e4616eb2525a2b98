// Writes dist/BROWSER and dist/fallax-BROWSER.zip for each browser.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { Resvg } from "@resvg/resvg-js";
import { build } from "esbuild";
import { zipSync } from "fflate";
import { ICON_SIZES, manifests } from "./manifest.js";

const PAGES = ["panel", "options", "welcome", "thread"];

/** @param {string} browser */
async function bundle(browser) {
  const { outputFiles } = await build({
    entryPoints: [
      { in: "src/background/index.ts", out: "background" },
      { in: "src/content/index.ts", out: "content" },
      { in: "src/content/autostart.ts", out: "autostart" },
      ...PAGES.map((page) => `src/pages/${page}.ts`),
      ...PAGES.map((page) => `src/pages/${page}.html`),
      "src/pages/panel.css",
      "src/pages/document.css",
      "src/pages/thread.css",
      "src/icon.svg",
      "src/policy.json",
    ],
    entryNames: "[name]",
    loader: { ".html": "copy", ".svg": "copy", ".json": "copy" },
    define: { BROWSER: JSON.stringify(browser) },
    bundle: true,
    target: "es2024",
    outdir: "dist",
    write: false,
  });
  return Object.fromEntries(outputFiles.map((file) => [basename(file.path), file.contents]));
}

/** @param {number} size */
function icon(size) {
  const svg = readFileSync("src/icon.svg");
  const image = new Resvg(svg, {
    fitTo: { mode: "width", value: size },
    font: { loadSystemFonts: false },
  });
  return image.render().asPng();
}

rmSync("dist", { recursive: true, force: true });
for (const [browser, manifest] of Object.entries(manifests)) {
  const files = {
    ...(await bundle(browser)),
    ...Object.fromEntries(ICON_SIZES.map((size) => [`icons/${size}.png`, icon(size)])),
    "manifest.json": Buffer.from(JSON.stringify(manifest, null, 2)),
    LICENSE: readFileSync("../LICENSE"),
  };
  for (const [name, contents] of Object.entries(files)) {
    const path = `dist/${browser}/${name}`;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
  }
  // A fixed date lets a store's reviewer rebuild the same bytes.
  writeFileSync(`dist/fallax-${browser}.zip`, zipSync(files, { mtime: new Date(2000, 0) }));
  console.log(`Built dist/${browser} and dist/fallax-${browser}.zip`);
}
