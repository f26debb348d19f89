// What each engine did with a block.

import { tag } from "./dom.js";
import { whole, words } from "./format.js";
import { table } from "./lists.js";

/** Each step is {engine, status, reason, rules, saved}. */
export function stepTable(steps) {
  const outcome = ({ status, saved }) =>
    status === "ran" ? tag(saved ? "changed it" : "nothing to save", saved ? "good" : "") : tag(status, status === "failed" ? "bad" : "");
  const why = ({ reason, rules }) =>
    words(reason || Object.entries(rules ?? {}).map(([rule, times]) => `${rule} ×${whole(times)}`).join(", "));
  const columns = [
    ["Engine", (step) => step.engine],
    ["Outcome", outcome],
    ["Reason or rules", why, "wrap"],
    ["Tokens saved", (step) => (step.saved ? whole(step.saved) : ""), "number"],
  ];
  return steps.length > 0 && table("Steps", columns, steps);
}
