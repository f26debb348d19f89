// Cards that edit the saved settings, and say what traffic really runs.

import { api, versioned } from "./api.js";
import { card, fill, h, link, name, tag } from "./dom.js";
import { editForm } from "./edit-form.js";
import { table } from "./lists.js";
import { objectFields, resolved, same, valueAt } from "./schema-form.js";

const ROUTE = "settings/compression";
const WITHOUT_EFFECT = ["rtkConfig.enabled", "cavemanConfig.enabled", "ultra.enabled"];

export async function loadSettings() {
  const [values, schema, catalogue] = await Promise.all([api(ROUTE), api("settings/schema"), api("compression/engines")]);
  const watchers = [];
  let [traffic, inForce] = [await api("compression/traffic"), values];

  /** Calls `show(traffic)` now, and after each save. */
  const watch = (show) => {
    watchers.push(show);
    show(traffic);
  };
  const engineOf = (key) => catalogue.engines.find(({ settingsKey }) => settingsKey === key)?.id;

  /** Why a field's value is not the one that traffic gets, if so. */
  function caveat(path) {
    const fixed = Object.entries(traffic.fixedBy).find(([place]) => `${place}.`.startsWith(`${path.join(".")}.`));
    if (fixed) return `${fixed[1]} sets this, and overrides what you save here.`;
    if (traffic.unused[path[0]]) return traffic.unused[path[0]];
    const own = runsOf(traffic, engineOf(path[0])).map(({ rule, step }) => [rule, valueAt(step.config, path.slice(1))]);
    const [rule, value] = own.find(([, value]) => value !== undefined && path.at(-1) !== "enabled" && !same(value, valueAt(inForce, path))) ?? [];
    return rule && `${rule.when} gets ${JSON.stringify(value)} instead: a step of ${rule.comboId ? "its combo" : `the mode ${rule.mode}`} sets that.`;
  }

  function edit(parts) {
    watch(() => parts.fields.forEach((each) => each.note(caveat(each.path))));
    let changed;
    const write = (changes, version, mappings) => {
      changed = changes;
      return api(`${ROUTE}?${new URLSearchParams(mappings.map((path) => ["replace", path]))}`, "PATCH", changes, version);
    };
    const done = async (saved) => {
      [traffic, inForce] = [await api("compression/traffic"), saved];
      watchers.forEach((show) => show(traffic));
      const idle = Object.keys(changed).map(engineOf).find((engine) => engine && !runsOf(traffic, engine).length);
      const overridden = parts.fields.some(({ path }) => valueAt(changed, path) !== undefined && caveat(path));
      if (idle) return [h("span.warn", `Saved, but no traffic runs ${idle} now.`), warningsOf(saved.warnings)];
      if (overridden) return h("span.warn", "Saved, but not all traffic will get it. The note at the field says why.");
      const later = Object.keys(changed).map((key) => traffic.startsWith[key]).find(Boolean);
      if (later) return [h("span.warn", `Saved. It takes effect with ${later}.`), warningsOf(saved.warnings)];
      return [h("span.good", saved.warnings.length ? "Saved." : "Saved, and in force now."), warningsOf(saved.warnings)];
    };
    return editForm(parts, { read: () => versioned(ROUTE), write, done });
  }

  /** A form for top-level keys. */
  const keys = (names, custom) => edit(objectFields(schema, schema, values, { keys: names, custom }));

  /** A form for what is under one key. */
  const section = (key, custom) => {
    const names = Object.keys(resolved(schema, schema.properties[key]).properties).filter((each) => each in values[key] && !WITHOUT_EFFECT.includes(`${key}.${each}`));
    return edit(objectFields(schema, schema.properties[key], values[key], { keys: names, custom, path: [key] }));
  };

  /** What each kind of call runs, and why. */
  function trafficCard() {
    const content = h("div");
    const runs = ({ mode, steps }) => [h("strong", mode), " ", h("span.soft", steps.map(stepName).join(" → ") || "goes out as it came")];
    const columns = [["Traffic", (rule) => name(rule.when)], ["Runs", runs, "wrap"], ["Because", (rule) => rule.why, "wrap"]];
    watch(({ rules }) => fill(content, table("What traffic runs now", columns, rules)));
    return card("What traffic runs now", content, h("p.fine", "The first row that fits a call decides, unless the call names a mode in its own header. Text that was already sent stays as it was."));
  }

  /** Whether traffic runs an engine, and if not, how to make it. */
  function engineUse(engine, mode) {
    const content = h("div.row");
    const used = ({ rule, step }) => h("span", tag("In use", "good"), ` ${rule.when} runs ${stepName(step)}, in the mode ${rule.mode}. ${rule.why}.`);
    const unused = h("span", tag("Not in use"), " No traffic runs this engine now. Start with ", h("code", `--mode ${mode}`), ", or put it in a ", link("/dashboard/context/combos", "combo"), ".");
    watch(() => fill(content, runsOf(traffic, engine).length ? runsOf(traffic, engine).slice(-3).map(used) : unused));
    return content;
  }

  const refresh = async () => {
    traffic = await api("compression/traffic");
    watchers.forEach((show) => show(traffic));
  };
  /** An engine's settings on a call that no special rule fits, if it runs there. */
  const usualConfig = (engine) => traffic.rules.at(-1).steps.find((step) => step.engine === engine)?.config;
  const rules = () => traffic.rules;
  return { values, schema, ...catalogue, rules, keys, section, trafficCard, engineUse, usualConfig, refresh };
}

const runsOf = ({ rules }, engine) => rules.flatMap((rule) => rule.steps.filter((step) => step.engine === engine).map((step) => ({ rule, step })));
const stepName = ({ engine, config }) => (config.intensity ? `${engine} (${config.intensity})` : engine);

export const warningsOf = (warnings) => warnings?.length > 0 && h("p.notice", warnings.join("\n"));
export const settingsCard = (title, text, ...content) => card(title, text && h("p.soft", text), content);
