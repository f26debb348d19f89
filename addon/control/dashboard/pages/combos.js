import { api, me, versioned } from "../api.js";
import { button, card, confirmed, fill, h, name, pageHead, tag } from "../dom.js";
import { editForm, hasEdits } from "../edit-form.js";
import { counted } from "../format.js";
import { list } from "../lists.js";
import { pipelineEditor } from "../pipeline-editor.js";
import { checkboxes, lines, objectFields } from "../schema-form.js";
import { loadSettings, warningsOf } from "../settings-form.js";

const BUILT_IN = "default-caveman";
const FIELDS = ["name", "description", "mode", "pipeline", "routingComboIds", "isDefault", "languagePacks", "outputMode", "outputModeIntensity"];

export default async function combosPage() {
  const [settings, { languages }, openapi] = await Promise.all([loadSettings(), api("compression/language-packs"), api("openapi.json")]);
  const root = { $defs: openapi.components.schemas };
  const [listed, editor, status] = [h("div.stack"), h("div", { tabindex: -1, hidden: true }), h("div", { role: "status" })];
  const route = (combo) => `context/combos/${encodeURIComponent(combo.id)}`;
  const custom = {
    pipeline: (value) => pipelineEditor(value, settings.engines, settings.values),
    languagePacks: (value) => checkboxes(languages, value),
    routingComboIds: (value) => lines(value ?? [], "For example:\nanthropic/*"),
  };
  const mayLeave = async () => !hasEdits(editor) || confirmed("Discard your edits?", "What you changed in this combo is not saved.", "Discard");

  function close() {
    fill(editor).hidden = true;
    create.focus();
  }

  async function edit(combo) {
    if (!(await mayLeave())) return;
    const parts = objectFields(root, root.$defs.NewCombo, combo, { keys: FIELDS, custom });
    const saving = {
      isStored: Boolean(combo.id),
      read: () => combo.id && versioned(route(combo)),
      write: async (changes, version) => (combo = await (combo.id ? api(route(combo), "PUT", changes, version) : api("context/combos", "POST", changes))),
      async done() {
        await refresh();
        if (!hasEdits(editor)) close();
        fill(status, h("p.good", `Saved ${combo.name}.`), warningsOf(combo.warnings));
      },
    };
    const cancel = h("button.small", { type: "button", onclick: async () => (await mayLeave()) && close() }, "Cancel");
    fill(editor, card([combo.id ? `Edit ${combo.name}` : "New combo", cancel], editForm(parts, saving)));
    const [mode, steps] = ["mode", "pipeline"].map((key) => parts.fields.find(({ path }) => path[0] === key));
    const update = () => (steps.element.hidden = mode.read() !== "stacked");
    mode.element.addEventListener("change", update);
    update();
    editor.hidden = false;
    fill(status);
    editor.querySelector("input").focus();
  }

  async function remove(combo) {
    const models = combo.routingComboIds.length > 0 && `Its ${counted(combo.routingComboIds.length, "model pattern")} will go back to the default.`;
    const usual = settings.rules().at(-1);
    const inUse = usual.comboId === combo.id && `${usual.when} runs this combo now, and will go back to the default mode.`;
    if (!(await confirmed(`Delete the combo ${combo.name}?`, [inUse, "Its steps and settings go. Other combos stay.", models], "Delete"))) return null;
    await api(route(combo), "DELETE");
    await refresh();
    return h("p.good", `Deleted ${combo.name}.`);
  }

  async function refresh() {
    const [{ combos }] = await Promise.all([api("context/combos"), settings.refresh()]);
    const named = (combo) => [h("strong", combo.name), " ", combo.isDefault && tag("default", "good"), h("p.fine", combo.description)];
    const steps = (combo) => combo.pipeline.map((step) => step.engine + (step.intensity ? ` (${step.intensity})` : "")).join(" → ");
    const actions = (combo) =>
      h(
        "div.row",
        h("button.small", { type: "button", "aria-label": `Edit ${combo.name}`, onclick: () => edit(combo) }, "Edit"),
        combo.id !== BUILT_IN && button("Delete", status, () => remove(combo), "small.danger"),
      );
    const columns = [
      ["Combo", named, "wrap", (combo) => combo.name.toLowerCase()],
      ["Runs", (combo) => (combo.mode === "stacked" && steps(combo)) || `the mode ${combo.mode}`, "wrap"],
      ["Models", (combo) => (combo.routingComboIds.length ? name(combo.routingComboIds.join(", ")) : h("span.soft", "none assigned"))],
      me.mayWrite && ["Actions", actions, "number"],
    ];
    fill(listed, list("Combos", columns, combos));
  }

  const create = h("button.primary", { type: "button", hidden: !me.mayWrite, onclick: () => edit({}) }, "New combo");
  await refresh();
  const about = ["A combo is a named list of steps. Assign it to models, or choose it with ", h("code", "--mode NAME"), "."];
  return [pageHead("Combos", about, create), h("div.card", listed, status), editor, settings.trafficCard()];
}
