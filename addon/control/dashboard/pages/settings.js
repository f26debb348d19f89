import { api, me } from "../api.js";
import { card, folded, h, link, pageHead } from "../dom.js";
import { table } from "../lists.js";
import { pipelineEditor } from "../pipeline-editor.js";
import { choice, resolved } from "../schema-form.js";
import { loadSettings, settingsCard, warningsOf } from "../settings-form.js";

const ON_OTHER_PAGES = /^(exclu|rtkConfig|caveman|languageConfig|outputStyles|llmlingua|ultra(Engine|Slm)|omniglyph|ccr)/;
const WHAT_RUNS = ["enabled", "defaultMode", "activeComboId", "autoTriggerTokens", "autoTriggerMode", "comboOverrides"];
const SYSTEM_PROMPT_CHOICES = [["always", "Never"], ["whenNoCache", "Where the provider does not cache"], ["never", "Always"]];
// A setting goes to the first card whose pattern it fits, so a new one always has a place.
const cards = () => [
  ["The provider's cache", /cache|warm/i],
  ["Tools and the system prompt", /tool|system|mcp/i],
  ["Budgets", /^budget/, `A budget is for a calendar month. ${me.admin || me.mayWrite ? "A pattern such as ci-* or * gives the same budget to each name that fits it and has no row." : "Only your own is shown."}`],
  ["Prices", /^prices/, "US dollars for a million tokens, for a pattern such as my-model*. Known models need no row."],
  ["What is kept", /^(retention|capture|maxStore)/],
  ["More settings", /./],
];

export default async function settingsPage() {
  const [settings, { combos }] = await Promise.all([loadSettings(), api("context/combos")]);
  const { values, schema, modes, engines } = settings;
  const all = cards();
  const custom = {
    activeComboId: (value) => choice(combos.map((combo) => [combo.id, combo.name]), value, true),
    stackedPipeline: (value) => pipelineEditor(value, engines, values),
    preserveSystemPromptMode: (value) => choice(SYSTEM_PROMPT_CHOICES, value),
  };
  // Two settings say whether the system prompt is shortened. The page shows the one that decides.
  const overruled = values.preserveSystemPrompt || values.preserveSystemPromptMode !== "always" ? "preserveSystemPrompt" : "preserveSystemPromptMode";
  const others = engines.filter(({ settingsKey }) => settingsKey && !ON_OTHER_PAGES.test(settingsKey));
  const placed = [...WHAT_RUNS, overruled, "stackedPipeline", ...others.map(({ settingsKey }) => settingsKey)];
  const left = Object.keys(schema.properties).filter((key) => !placed.includes(key) && !ON_OTHER_PAGES.test(key) && !schema.properties[key].description?.includes("no effect here"));
  const groups = Map.groupBy(left, (key) => all.find(([, pattern]) => pattern.test(key)));
  const group = (each) => {
    const [[title, , about], keys] = [each, groups.get(each)];
    const isOneSection = keys?.length === 1 && resolved(schema, schema.properties[keys[0]]).properties;
    return keys && h("div", { id: keys[0] }, settingsCard(title, about, isOneSection ? settings.section(keys[0]) : settings.keys(keys, custom)));
  };
  const engine = ({ id, description, settingsKey }) => h("details", h("summary", h("strong", id), " ", h("span.soft", description)), h("div.stack", link(`/dashboard/playground?mode=engine:${id}`, "Try it in the playground"), settings.section(settingsKey)));
  const modeTable = () => table("Modes", [["Mode", (mode) => h("code", mode.id)], ["What it does", (mode) => mode.description, "wrap"]], modes);
  return [
    pageHead("Settings", "Each form says when its change takes effect. Turning compression off costs each open conversation one cache miss."),
    warningsOf(values.warnings),
    settings.trafficCard(),
    card("What runs", folded("What each mode does", modeTable), settings.keys(WHAT_RUNS, custom)),
    all.slice(0, -1).map(group),
    card("The mode stacked", settings.keys(["stackedPipeline"], custom)),
    card("Other engines", others.map(engine)),
    group(all.at(-1)),
  ];
}
