/** Follows the content script on sites that are always scanned. */

import { AGENT, type AgentScope } from "../shared/messages";

(globalThis as unknown as AgentScope)[AGENT]?.obey({ type: "scan" });
