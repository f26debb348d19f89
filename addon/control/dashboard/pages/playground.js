import { api } from "../api.js";
import { diffView } from "../diff.js";
import { card, empty, fill, form, h, labelled, pageHead, select, tag, tiles } from "../dom.js";
import { counted, percent, whole } from "../format.js";
import { pipelineEditor } from "../pipeline-editor.js";
import { loadSettings } from "../settings-form.js";
import { stepTable } from "../step-table.js";

const OWN = "(own)";
const MAX_BLOCKS = 50;
const KINDS = [["output", "A command's output"], ["prose", "A user's message"], ["request", "A request, as JSON"]];
const SAMPLE = {
  command: "grep -rn timeout src",
  text: ["client/session", "client/retries", "server/listener"]
    .flatMap((file, n) => ["connect", "read", "write", "pool"].map((kind, m) => `src/storefront/network/${file}.py:${12 + 31 * n + 7 * m}:    ${kind}_timeout = settings.${kind}_timeout`))
    .join("\n"),
};

export default async function playground({ query }) {
  const [settings, { modes, engines }, { combos }] = await Promise.all([loadSettings(), api("compression/engines"), api("context/combos")]);
  const alone = engines.filter((engine) => !modes.some((mode) => mode.id === engine.id));
  const choices = [
    ...modes.filter(({ id }) => id !== "off").map(({ id }) => [id, `Mode: ${id}`]),
    ...combos.map(({ id, name }) => [id, `Combo: ${name}`]),
    ...alone.map(({ id }) => [id, `Engine: ${id}`]),
    [OWN, "A pipeline of my own"],
  ];
  const pipeline = pipelineEditor(settings.values.stackedPipeline, engines, settings.values);
  const update = () => {
    pipeline.input.hidden = mode.value !== OWN;
    commandField.hidden = kind.value !== "output";
  };
  const first = choices.some(([id]) => id === query.get("mode")) ? query.get("mode") : "stacked";
  const mode = select(choices, first, { onchange: update });
  const kind = select(KINDS, ["standard", "ultra", "llmlingua"].includes(first) ? "prose" : "output", { onchange: update });
  const command = h("input", { type: "text", placeholder: "pytest -q", spellcheck: "false" });
  const commandField = labelled("Command", command);
  const text = h("textarea", { rows: 10, required: true, spellcheck: "false", placeholder: "Paste here" });
  const result = h("div.stack", { "aria-live": "polite" });
  update();

  const run = async () => {
    const plan = mode.value === OWN ? { pipeline: pipeline.read() } : { mode: mode.value };
    return outcome(await api("compression/preview", "POST", { ...input(kind.value, text.value, command.value), ...plan }));
  };
  const fields = [h("div.row", labelled("The text is", kind), commandField, labelled("Run", mode)), pipeline.input, labelled("Text", text)];
  const entry = form(fields, "Compress", run, result);
  const useSample = () => {
    [kind.value, command.value, text.value] = ["output", SAMPLE.command, SAMPLE.text];
    update();
    entry.requestSubmit();
  };
  return [
    pageHead("Playground", "See what any text would become. Nothing is stored, and nothing goes to a provider.", h("button", { type: "button", onclick: useSample }, "Try a sample")),
    h("div.card", entry),
    fill(result),
  ];
}

function input(kind, text, command) {
  if (kind === "output") return { text, command };
  if (kind === "prose") return { messages: [{ role: "user", content: text }] };
  try {
    const parsed = JSON.parse(text.trim());
    return Array.isArray(parsed) ? { messages: parsed } : { request: parsed };
  } catch (error) {
    throw new Error(`That is not JSON: ${error.message}`);
  }
}

function outcome(preview) {
  const changed = preview.blocks.filter((block) => block.compressed !== block.original);
  const steps = preview.engineBreakdown.map((step) => ({ ...step, saved: step.originalTokens - step.compressedTokens }));
  return [
    tiles(
      ["Tokens saved", percent(preview.savingsPct), `${whole(preview.originalTokens)} → ${whole(preview.compressedTokens)}`, "good"],
      ["Blocks changed", whole(changed.length), `of ${whole(preview.blocks.length)}`],
      ["Time", `${whole(preview.durationMs)} ms`, "An engine's first run includes loading it"],
    ),
    changed.length ? changed.slice(0, MAX_BLOCKS).map(blockCard) : h("div.card", empty("Nothing changed", "The steps below say why.")),
    changed.length > MAX_BLOCKS && h("p.fine", `${counted(changed.length - MAX_BLOCKS, "more block")} changed too.`),
    steps.length > 0 && card("Steps", stepTable(steps)),
  ];
}

function blockCard(block) {
  const acted = block.steps.filter((step) => step.before !== step.after);
  const alone = (step) => {
    const details = h("details", h("summary", `What ${step.engine} did`));
    details.addEventListener("toggle", () => details.append(diffView(step.before, step.after)), { once: true });
    return details;
  };
  return h("section.card", h("h2", block.role, " ", tag(block.kind)), diffView(block.original, block.compressed), acted.length > 1 && acted.map(alone));
}
