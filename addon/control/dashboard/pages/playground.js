import { api } from "../api.js";
import { form, h, labelled, pageHead, select } from "../dom.js";
import { exactText } from "../exact-text.js";
import { pipelineEditor } from "../pipeline-editor.js";
import { sampleFor } from "../samples.js";
import { outcome, preview } from "../trial.js";

const [CONFIGURED, OWN] = ["(configured)", "(own)"];
const KINDS = [["output", "A command's output"], ["prose", "A user's message"], ["request", "A request, as JSON"]];

export default async function playground({ query }) {
  const routes = ["settings/compression", "compression/engines", "context/combos", "compression/traffic", "context/calls?limit=1"];
  const [settings, { modes, engines }, { combos }, { rules }, { calls }] = await Promise.all(routes.map((route) => api(route)));
  const usual = rules.at(-1).mode;
  const choices = [
    [CONFIGURED, `As set (${usual})`],
    ...modes.filter(({ id }) => id !== "off").map(({ id }) => [id, `Mode: ${id}`]),
    ...combos.map(({ id, name }) => [id, `Combo: ${name}`]),
    ...engines.map(({ id }) => [`engine:${id}`, `Engine: ${id}`]),
    [OWN, "A pipeline of my own"],
  ];
  const pipeline = pipelineEditor(settings.stackedPipeline, engines, settings);
  const chosen = () => (mode.value === CONFIGURED ? usual : mode.value.replace("engine:", ""));
  const update = () => {
    pipeline.input.hidden = mode.value !== OWN;
    commandField.hidden = kind.value !== "output";
    const { models } = settings.omniglyph; // it refuses all others
    if (chosen() === "omniglyph" && models.length && !models.includes(model.value)) model.value = models[0];
  };
  const mode = select(choices, choices.some(([id]) => id === query.get("mode")) ? query.get("mode") : CONFIGURED, { onchange: update });
  const kind = select(KINDS, sampleFor(chosen()).kind, { onchange: update });
  const model = h("input", { type: "text", spellcheck: "false", required: true, value: calls[0]?.model || settings.omniglyph.models[0] || "" });
  const command = h("input", { type: "text", placeholder: "pytest -q", spellcheck: "false" });
  const commandField = labelled("Command", command);
  const text = exactText("Text", 10);
  const result = h("div.stack", { "aria-live": "polite" });
  update();

  const run = async () => {
    const plan = { [CONFIGURED]: { asConfigured: true }, [OWN]: { pipeline: pipeline.read() } }[mode.value] ?? { mode: mode.value };
    return outcome(await preview({ kind: kind.value, text: text.read(), command: command.value }, { ...plan, model: model.value.trim() }));
  };
  const fields = [h("div.row", labelled("Run", mode), labelled("Model", model), labelled("The text is", kind), commandField), pipeline.input, text.element];
  const entry = form(fields, "Compress", run, result);
  const useSample = () => {
    const sample = sampleFor(chosen());
    [kind.value, command.value] = [sample.kind, sample.command];
    text.write(sample.text);
    update();
    entry.requestSubmit();
  };
  return [
    pageHead("Playground", "See what any text would become. Nothing is stored, and nothing goes to a provider.", h("button", { type: "button", onclick: useSample }, "Try a sample")),
    h("div.card", entry),
    result,
  ];
}
