import { api } from "../api.js";
import { card, h, link, pageHead } from "../dom.js";
import { counted } from "../format.js";
import { lines } from "../schema-form.js";
import { loadSettings } from "../settings-form.js";

const EXAMPLES = {
  exclusions: ["gpt-5.6", "openai/*"],
  excludedTools: ["WebFetch", "mcp__database__*"],
  excludedCommands: ["git diff*", "terraform *"],
  excludedPaths: ["*.csv", "*/fixtures/*"],
};

export default async function exclusions() {
  const [settings, report] = await Promise.all([loadSettings(), api("context/analytics?since=7d")]);
  const box = (examples) => (value) => lines(value, ["For example:", ...examples].join("\n"));
  const custom = Object.fromEntries(Object.entries(EXAMPLES).map(([key, examples]) => [key, box(examples)]));
  const blocks = Math.max(0, ...report.steps.filter((step) => step.reason === "excluded").map((step) => step.count));
  return [
    pageHead("Exclusions", "What you name here goes to the provider exactly as your agent wrote it."),
    card(
      "Patterns",
      h("p.soft", "One on each line. ", h("code", "*"), " stands for any text, nothing else is special, and letter case does not count."),
      settings.keys(Object.keys(EXAMPLES), custom),
    ),
    h("p.fine", "In the last 7 days, ", link("/dashboard/calls?since=7d&skipReason=excluded", counted(report.bySkipReason.excluded ?? 0, "call")), ` and ${counted(blocks, "block")} were left alone this way.`),
    settings.trafficCard(),
  ];
}
