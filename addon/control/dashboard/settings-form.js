// Cards that edit the saved settings.

import { api } from "./api.js";
import { card, form, h } from "./dom.js";
import { objectFields, resolved } from "./schema-form.js";

const ROUTE = "settings/compression";
const WITHOUT_EFFECT = ["rtkConfig.enabled", "cavemanConfig.enabled", "ultra.enabled"];

export async function loadSettings() {
  const [values, schema] = await Promise.all([api(ROUTE), api("settings/schema")]);

  const edit = (fields, wrap, method = "PATCH") =>
    form(fields.element, "Save", async () => {
      const changes = fields.changes();
      if (!changes) return h("span.soft", "Nothing has changed.");
      const { warnings } = await api(ROUTE, method, wrap(changes));
      fields.settle();
      return [h("span.good", "Saved. It applies from the next new block."), warningsOf(warnings)];
    });

  /** A form for top-level keys. PATCH merges, so a mapping that may lose entries needs PUT. */
  const keys = (names, custom, method) =>
    edit(objectFields(schema, schema, values, { keys: names, custom }), (changes) => changes, method);

  /** A form for what is under one key. */
  const section = (key, custom) => {
    const names = Object.keys(resolved(schema, schema.properties[key]).properties).filter((name) => name in values[key] && !WITHOUT_EFFECT.includes(`${key}.${name}`));
    const fields = objectFields(schema, schema.properties[key], values[key], { keys: names, custom });
    return edit(fields, (changes) => ({ [key]: changes }));
  };

  return { values, keys, section };
}

export const warningsOf = (warnings) => warnings?.length > 0 && h("p.notice", warnings.join("\n"));

/** How to put an engine to work, since its settings alone may not. */
export function howToUse(name) {
  const link = (href, text) => h("a", { href }, text);
  return h(
    "p.fine",
    ["To use it, start with ", h("code", `--mode ${name}`), " or put it in a ", link("/dashboard/context/combos", "combo")],
    [". Try it first in the ", link(`/dashboard/playground?mode=${name}`, "playground"), "."],
  );
}

export const settingsCard = (title, text, ...content) => card(title, text && h("p.soft", text), content);
