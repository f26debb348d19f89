// The list of calls that the overview and the Calls page share.

import { h, table, tag } from "./dom.js";
import { compact, dollars, engineName, moment, percent, words } from "./format.js";

const MAX_TAGS = 3;

export function callTable(calls) {
  const columns = [
    ["Time", (call) => h("a", { href: `/dashboard/calls/${call.id}` }, moment(call.at))],
    ["Model", (call) => call.model || call.provider],
    ["Mode", (call) => call.comboId || call.mode],
    ["What saved", outcome],
    ["Input tokens", (call) => [h("span.soft", `${compact(call.tokensBefore)} → `), compact(call.tokensAfter)], "number"],
    ["Fewer", (call) => percent(call.avgSavingsPct), "number"],
    ["Saved", money, "number"],
  ];
  return table("Calls", columns, calls);
}

export function money({ bill }) {
  if (!bill) return h("span.soft", "no price");
  return h(bill.saved < 0 ? "span.bad" : bill.saved > 0 ? "span.good" : "span.soft", dollars(bill.saved));
}

function outcome(call) {
  if (call.status >= 400 || !call.status) return tag(call.status ? `HTTP ${call.status}` : "no reply", "bad");
  if (call.skipReason) return tag(`skipped: ${words(call.skipReason)}`);
  const engines = Object.entries(call.engines).filter(([, tokens]) => tokens > 0).sort((a, b) => b[1] - a[1]);
  if (!engines.length) return h("span.soft", "nothing to save");
  const more = engines.length > MAX_TAGS && tag(`+${engines.length - MAX_TAGS}`);
  return h("span.tags", engines.slice(0, MAX_TAGS).map(([id]) => tag(engineName(id))), more);
}
