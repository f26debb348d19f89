// Makes a form's fields from a JSON Schema, so that a new setting or engine needs no work here.

import { h, select, withCode } from "./dom.js";
import { title } from "./format.js";

let lastId = 0;

/**
 * The fields of an object. `changes()` gives only what the user has changed, so that defaults stay defaults, and
 * `settle()` says that those were saved. `keys` picks fields; `custom` has controls of its own for some keys.
 */
export function objectFields(root, schema, values, { keys, custom = {} } = {}) {
  const { properties } = resolved(root, schema);
  const known = (keys ?? Object.keys(properties)).filter((key) => key in properties);
  const fields = known.map((key) => [key, field(root, key, properties[key], values?.[key], custom[key])]);
  const changes = () => {
    const changed = fields.map(([key, each]) => [key, each.changes()]).filter(([, value]) => value !== undefined);
    return changed.length ? Object.fromEntries(changed) : undefined;
  };
  const settle = () => fields.forEach(([, each]) => each.settle());
  return { element: h("div", fields.map(([, each]) => each.element)), changes, settle };
}

export function resolved(root, schema) {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return { ...resolved(root, root.$defs[$ref.split("/").at(-1)]), description: undefined, ...own };
  if (!anyOf) return own;
  const nullable = anyOf.some((option) => option.type === "null");
  return { ...resolved(root, anyOf.find((option) => option.type !== "null")), ...own, nullable };
}

function field(root, key, declared, given, makeControl) {
  const schema = resolved(root, declared);
  const value = given === undefined ? schema.default : given;
  if (schema.properties && !makeControl) {
    const inner = objectFields(root, schema, value);
    return { ...inner, element: h("fieldset", h("legend", title(key)), inner.element) };
  }
  const { input, read, wide } = (makeControl ?? control)(value, schema, root, title(key));
  const id = `field-${++lastId}`;
  input.id = id;
  input.setAttribute("aria-labelledby", `${id}-name`);
  input.setAttribute("aria-describedby", `${id}-help`);
  const name = h("label.name", { id: `${id}-name`, for: id }, title(key));
  const help = h("p.fine", { id: `${id}-help` }, withCode(schema.description ?? ""));
  let saved = JSON.stringify(read());
  return {
    element: h(wide ? "div.field.wide" : "div.field", h("div", name, help), input),
    changes: () => (JSON.stringify(read()) === saved ? undefined : read()),
    settle: () => (saved = JSON.stringify(read())),
  };
}

function control(value, schema, root, name) {
  if (schema.enum) return choice(schema.enum, value, schema.nullable);
  if (schema.type === "boolean") {
    const input = h("input", { type: "checkbox", checked: value });
    return { input, read: () => input.checked };
  }
  if (schema.type === "integer" || schema.type === "number") {
    const bounds = { min: schema.minimum, max: schema.maximum, step: schema.type === "integer" ? 1 : "any" };
    const input = h("input", { type: "number", ...bounds, required: !schema.nullable, value: value ?? "" });
    return { input, read: () => (input.value === "" ? null : input.valueAsNumber) };
  }
  if (schema.type === "string") {
    const input = h("input", { type: "text", maxlength: schema.maxLength, spellcheck: "false", value: value ?? "" });
    return { input, read: () => input.value || (schema.nullable ? null : "") };
  }
  const items = schema.type === "array" ? resolved(root, schema.items ?? {}) : {};
  if (items.enum) return checkboxes(items.enum, value);
  if (items.type === "string") return lines(value);
  return json(value ?? (schema.type === "array" ? [] : {}), name);
}

export function choice(options, value, nullable) {
  const input = select(nullable ? [["", "None"], ...options] : options, value ?? undefined);
  return { input, read: () => input.value || null };
}

export function checkboxes(options, value) {
  const boxes = options.map((option) => h("input", { type: "checkbox", value: option, checked: value?.includes(option) }));
  const input = h("div.row", { role: "group" }, boxes.map((box) => h("label.check", box, box.value)));
  return { input, read: () => boxes.filter((box) => box.checked).map((box) => box.value) };
}

export function lines(value, placeholder = "One on each line") {
  const rows = Math.min(Math.max((value?.length ?? 0) + 1, placeholder.split("\n").length, 2), 10);
  const input = h("textarea", { rows, placeholder, spellcheck: "false", value: (value ?? []).join("\n") });
  return { input, read: () => input.value.split("\n").map((line) => line.trim()).filter(Boolean) };
}

function json(value, name) {
  const text = JSON.stringify(value, null, 2);
  const input = h("textarea", { rows: Math.min(text.split("\n").length + 1, 12), spellcheck: "false", value: text });
  const read = () => {
    try {
      return JSON.parse(input.value);
    } catch (error) {
      throw new Error(`${name}: ${error.message}`);
    }
  };
  return { input, read };
}
