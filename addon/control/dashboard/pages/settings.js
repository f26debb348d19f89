import { api } from "../api.js";
import { card, h, pageHead, table } from "../dom.js";
import { pipelineEditor } from "../pipeline-editor.js";
import { choice } from "../schema-form.js";
import { loadSettings, settingsCard, warningsOf } from "../settings-form.js";

const OWN_PAGE = ["rtk", "caveman", "llmlingua", "omniglyph", "ccr"];

export default async function settingsPage() {
  const [settings, { modes, engines }, { combos }] = await Promise.all([loadSettings(), api("compression/engines"), api("context/combos")]);
  const custom = {
    activeComboId: (value) => choice(combos.map((combo) => [combo.id, combo.name]), value, true),
    stackedPipeline: (value) => pipelineEditor(value, engines, settings.values),
  };
  const folded = (name, text, form) => h("details", h("summary", h("strong", name), " ", h("span.soft", text)), form);
  const others = engines.filter(({ id, settingsKey }) => settingsKey && !OWN_PAGE.includes(id));
  return [
    pageHead("Settings", "A change needs no restart and applies to new blocks only. Turning compression off costs one cache miss."),
    warningsOf(settings.values.warnings),
    card("What runs", settings.keys(["enabled", "defaultMode", "activeComboId", "autoTriggerTokens", "autoTriggerMode"], custom)),
    card("The modes", table("Modes", [["Mode", (mode) => h("code", mode.id)], ["What it does", (mode) => mode.description, "wrap"]], modes)),
    card("The mode stacked", settings.keys(["stackedPipeline"], custom)),
    card("Other engines", others.map(({ id, description, settingsKey }) => folded(id, description, settings.section(settingsKey)))),
    settingsCard(
      "System prompt, tools and limits",
      null,
      settings.keys(["preserveSystemPromptMode", "mcpDescriptionCompressionEnabled", "cacheMinutes", "maxRetrievalRounds", "engineTimeoutSeconds", "retentionDays", "retention"]),
    ),
    settingsCard("Prices", ["US dollars for a million tokens, such as ", h("code", '{"my-model*": {"input": 3, "output": 15}}'), "."], settings.keys(["prices"], {}, "PUT")),
  ];
}
