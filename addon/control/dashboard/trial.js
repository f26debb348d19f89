// Runs a text through the preview route, and shows what became of it.

import { api } from "./api.js";
import { diffView } from "./diff.js";
import { button, card, empty, folded, h, link, tag, tiles } from "./dom.js";
import { counted, percent, whole, words } from "./format.js";
import { sampleFor } from "./samples.js";
import { stepTable } from "./step-table.js";

const MAX_BLOCKS = 50;

export function preview({ kind, text, command }, choice) {
  return api("compression/preview", "POST", { ...input(kind, text, command), ...choice });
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

export async function outcome(answer) {
  const changed = answer.blocks.filter((block) => block.compressed !== block.original);
  return [
    tiles(
      ["Tokens saved", percent(answer.savingsPct), `${whole(answer.originalTokens)} → ${whole(answer.compressedTokens)}`, { tone: "good" }],
      ["Ran", answer.mode, `for ${answer.model}${answer.comboId ? ", by a combo" : ""}`],
      ["Time", `${whole(answer.durationMs)} ms`, "An engine's first run includes loading it"],
    ),
    changed.length ? await Promise.all(changed.slice(0, MAX_BLOCKS).map(blockCard)) : h("div.card", nothingChanged(answer)),
    changed.length > MAX_BLOCKS && h("p.fine", `${counted(changed.length - MAX_BLOCKS, "more block")} changed too.`),
    answer.engineBreakdown.length > 0 && card("Steps", stepsOf(answer)),
  ];
}

/** A card that shows one engine at work on a text of its own kind, under the saved settings. */
export function sampleCard(engine, model = () => undefined) {
  const result = h("div.stack", { "aria-live": "polite" });
  const run = async () => {
    const answer = await preview(sampleFor(engine), { engineId: engine, model: await model() });
    const [block] = answer.blocks.filter((each) => each.compressed !== each.original);
    const saving = tag(`${whole(answer.originalTokens)} → ${whole(answer.compressedTokens)} tokens, ${percent(answer.savingsPct)} fewer`, "good");
    return block ? [h("div.row", saving, h("span.fine", `for ${answer.model}`)), await difference(block)] : nothingChanged(answer);
  };
  const own = link(`/dashboard/playground?mode=engine:${engine}`, "Try your own text");
  return card(["What it does", h("div.row", own, button("Try a sample", result, run))], result);
}

function nothingChanged({ mode, skippedReasons }) {
  if (skippedReasons.some((reason) => reason.startsWith("llmlingua: model_"))) {
    return empty("The model is not ready", "A preview downloads nothing. Run ", h("code", "tersewire models pull"), ", then try again.");
  }
  return empty("Nothing changed", mode === "off" ? "This model's calls go out as they came." : words(skippedReasons.join("; ")));
}

const stepsOf = (answer) => stepTable(answer.engineBreakdown.map((step) => ({ ...step, saved: step.originalTokens - step.compressedTokens })));

async function difference(block) {
  const image = (src, index) => h("img.page", { src, alt: `Image ${index + 1} of ${block.images}, as the model gets it` });
  return [block.imageUrls.map(image), await diffView(block.original, block.compressed)];
}

async function blockCard(block) {
  const acted = block.steps.filter((step) => step.before !== step.after);
  const alone = (step) => folded(`What ${step.engine} did`, () => diffView(step.before, step.after));
  return h("section.card", h("h2", block.role, " ", tag(block.kind)), await difference(block), acted.length > 1 && acted.map(alone));
}
