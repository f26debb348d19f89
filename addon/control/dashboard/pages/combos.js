import { api } from "../api.js";
import { button, card, fill, form, h, pageHead, table, tag } from "../dom.js";
import { pipelineEditor } from "../pipeline-editor.js";
import { checkboxes, lines, objectFields } from "../schema-form.js";
import { loadSettings } from "../settings-form.js";

const BUILT_IN = "default-caveman";
const FIELDS = ["name", "description", "mode", "pipeline", "languagePacks", "outputMode", "outputModeIntensity", "isDefault"];
const MODELS = { properties: { models: { description: "Requests to these models, or provider/model patterns, use this combo." } } };

export default async function combosPage() {
  const [settings, { engines }, { languages }, openapi] = await Promise.all([
    loadSettings(),
    api("compression/engines"),
    api("compression/language-packs"),
    api("openapi.json"),
  ]);
  const root = { $defs: openapi.components.schemas };
  const [list, editor, status] = [h("div"), h("div", { tabindex: -1, hidden: true }), h("div", { role: "status" })];
  const route = (combo) => `context/combos/${encodeURIComponent(combo.id)}`;
  const custom = {
    pipeline: (value) => pipelineEditor(value, engines, settings.values),
    languagePacks: (value) => checkboxes(languages, value),
  };

  function close() {
    fill(editor).hidden = true;
    create.focus();
  }

  function edit(combo) {
    const fields = objectFields(root, root.$defs.Combo, combo, { keys: FIELDS, custom });
    const models = objectFields(root, MODELS, combo, { custom: { models: (value) => lines(value, "For example:\nanthropic/*") } });
    const save = async () => {
      const changes = fields.changes() ?? {};
      combo = await (combo.id ? api(route(combo), "PUT", changes) : api("context/combos", "POST", changes));
      if (models.changes()) await api(`${route(combo)}/assignments`, "PUT", { routingComboIds: models.changes().models });
      await refresh();
      close();
      fill(status, h("p.good", `Saved ${combo.name}.`));
    };
    const cancel = h("button.small", { type: "button", onclick: close }, "Cancel");
    fill(editor, card([combo.id ? `Edit ${combo.name}` : "New combo", cancel], form(h("div", fields.element, models.element), "Save", save)));
    editor.hidden = false;
    fill(status);
    editor.querySelector("input").focus();
  }

  async function remove(combo) {
    if (!confirm(`Delete the combo ${combo.name}?`)) return null;
    await api(route(combo), "DELETE");
    await refresh();
    close();
    return h("p.good", `Deleted ${combo.name}.`);
  }

  async function refresh() {
    const { combos } = await api("context/combos");
    for (const combo of combos) combo.models = (await api(`${route(combo)}/assignments`)).assignments.map((each) => each.routingComboId);
    const name = (combo) => [h("strong", combo.name), " ", combo.isDefault && tag("default", "good"), h("p.fine", combo.description)];
    const steps = (combo) => combo.pipeline.map((step) => step.engine + (step.intensity ? ` (${step.intensity})` : "")).join(" → ");
    const actions = (combo) =>
      h(
        "div.row",
        h("button.small", { type: "button", "aria-label": `Edit ${combo.name}`, onclick: () => edit(combo) }, "Edit"),
        combo.id !== BUILT_IN && button("Delete", status, () => remove(combo), "small.danger"),
      );
    const columns = [
      ["Combo", name, "wrap"],
      ["Runs", (combo) => (combo.mode === "stacked" && steps(combo)) || `the mode ${combo.mode}`, "wrap"],
      ["Models", (combo) => combo.models.join(", ") || h("span.soft", "none assigned"), "wrap"],
      ["Actions", actions, "number"],
    ];
    fill(list, table("Combos", columns, combos));
  }

  const create = h("button.primary", { type: "button", onclick: () => edit({}) }, "New combo");
  await refresh();
  const about = ["A combo is a named pipeline. Assign it to models, or choose it with ", h("code", "--mode NAME"), "."];
  return [pageHead("Combos", about, create), h("div.card", list, status), editor];
}
