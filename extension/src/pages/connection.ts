/** The connection status and privacy notice that the options and first-run pages share. */

import type { Model } from "../shared/api";
import { button } from "../shared/dom";
import { ask } from "../shared/messages";
import { Problem } from "../shared/problem";
import { loadSettings, parseAddress, serverName } from "../shared/settings";
import { requestAccess } from "../shared/sites";
import { byId, setText } from "./page";

let latest = 0;

/** Tests the saved server and shows the outcome. `onConnect` is given the server's models. */
export async function testConnection(onConnect?: (models: Model[]) => void): Promise<void> {
  const ticket = ++latest;
  showStatus("testing", "Testing…");
  const { server } = await loadSettings();
  setText("server-name", serverName(server));
  const outcome = await ask("testConnection", null).catch(Problem.from);
  if (ticket !== latest) return;
  if (!(outcome instanceof Problem)) {
    showStatus("connected", `Connected to Fallax at ${serverName(server)}.${warningAbout(server)}`);
    return onConnect?.(outcome);
  }
  showStatus(outcome.kind, outcome.message);
  if (outcome.kind === "permission") {
    const allow = () =>
      requestAccess(parseAddress(server).hostname).then(() => testConnection(onConnect));
    byId("status").append(" ", button({}, allow, "Allow access"));
  }
}

export function showProblem({ kind, message }: Problem): void {
  latest++;
  showStatus(kind, message);
}

function showStatus(state: string, message: string): void {
  byId("status").dataset.state = state;
  setText("status", message);
}

function warningAbout(server: string): string {
  const { protocol, hostname } = parseAddress(server);
  if (protocol === "https:" || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) return "";
  return " The connection is not encrypted, so use it only on a network that you trust.";
}
