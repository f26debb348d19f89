// An ordered list of steps, each an engine with settings of its own.

import { fill, h, select } from "./dom.js";
import { nested, objectFields, resolved } from "./schema-form.js";

const NOT_OF_A_STEP = ["enabled", "intensity", "language"];

/** A control for `schema-form`. `settings` are the global ones, which a step starts from. */
export function pipelineEditor(pipeline, engines, settings) {
  const list = h("ol.steps");
  const reads = new Map();
  const next = select(engines.toSorted((a, b) => a.stackPriority - b.stackPriority).map((engine) => engine.id), undefined, { "aria-label": "Engine to add" });
  const add = (step) => {
    const engine = engines.find(({ id }) => id === step.engine);
    const { element, read } = stepEditor(step, engine, settings[engine?.settingsKey], next);
    reads.set(element, read);
    list.append(element);
  };
  (pipeline ?? []).forEach(add);
  const adder = h("button", { type: "button", onclick: () => add({ engine: next.value }) }, "Add step");
  return {
    input: h("div.stack", { role: "group" }, list, h("div.row", next, adder)),
    read: () => [...list.children].map((element) => reads.get(element)()),
    wide: true,
  };
}

function stepEditor(step, engine, global, focusAfterRemoval) {
  const properties = engine?.schema.properties ?? {};
  const levels = properties.intensity && resolved(engine.schema, properties.intensity).enum;
  const label = { "aria-label": `Intensity of ${step.engine}` };
  const intensity = levels && select([["", "Intensity as set"], ...levels], step.intensity ?? "", label);
  const keys = Object.keys(properties).filter((key) => !NOT_OF_A_STEP.includes(key));
  const own = keys.length > 0 && objectFields(engine.schema, engine.schema, { ...global, ...step.config }, { keys });
  const action = (text, name, onclick) => h("button.small", { type: "button", "aria-label": `${name} ${step.engine}`, onclick }, text);
  // The neighbour moves, so that the button keeps the focus.
  const up = action("↑", "Move up", () => element.previousSibling && element.after(element.previousSibling));
  const down = action("↓", "Move down", () => element.nextSibling && element.before(element.nextSibling));
  const remove = action("Remove", "Remove", () => {
    element.remove();
    focusAfterRemoval.focus();
  });
  const element = h("li");
  fill(
    element,
    h("div.head", h("div.row", h("h3", step.engine), intensity), h("div.row", up, down, remove)),
    own && h("details", { oninput: ({ currentTarget }) => currentTarget.classList.add("edited") }, h("summary.fine", "Settings for this step"), own.element),
  );
  const read = () => {
    const [config, changed] = [{ ...step.config }, own ? own.fields.filter((field) => field.isChanged()) : []];
    for (const [key, value] of Object.entries(nested(changed.map((field) => [field.path, field.read()])))) {
      config[key] = value?.constructor === Object ? { ...config[key], ...value } : value;
    }
    const level = intensity ? intensity.value : step.intensity;
    return { engine: step.engine, ...(level && { intensity: level }), ...(Object.keys(config).length > 0 && { config }) };
  };
  return { element, read };
}
