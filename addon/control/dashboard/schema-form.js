// Makes a form's fields from a JSON Schema, so that a new setting or engine needs no work here.

import { fill, h, select, withCode } from "./dom.js";
import { labelOf } from "./labels.js";

let lastId = 0;

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
export const valueAt = (values, path) => path.reduce((inner, key) => inner?.[key], values);

/** The object that holds each [path, value]. */
export function nested(entries) {
  const all = {};
  for (const [path, value] of entries) path.slice(0, -1).reduce((inner, key) => (inner[key] ??= {}), all)[path.at(-1)] = value;
  return all;
}

export function resolved(root, schema) {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return { ...resolved(root, root.$defs[$ref.split("/").at(-1)]), description: undefined, title: undefined, ...own };
  if (!anyOf) return own;
  const [first, second] = anyOf.filter((option) => option.type !== "null").map((option) => resolved(root, option));
  return { ...first, ...own, nullable: anyOf.some((option) => option.type === "null"), alternative: second };
}

/**
 * The element and the flat list of fields for an object's `keys`, whose own place is `path`. `custom` has controls of
 * its own for some keys. A control is {input, read, wide, merges, problem}; `merges` says that two edits of it can be
 * joined, and `problem()` says what is wrong with a form that `read()` could not give truly.
 */
export function objectFields(root, schema, values, { keys, custom = {}, path = [] } = {}) {
  const { properties } = resolved(root, schema);
  const parts = (keys ?? Object.keys(properties)).flatMap((key) => {
    if (!(key in properties)) return [];
    const [own, place] = [resolved(root, properties[key]), [...path, key]];
    if (own.description?.includes("no effect here")) return [];
    if (!own.properties || custom[key]) return field(root, place, own, values?.[key], custom[key] ?? control);
    const inner = objectFields(root, own, values?.[key], { path: place });
    return { ...inner, element: h("fieldset", h("legend", labelOf(place, own)), own.description && h("p.fine", withCode(own.description)), inner.element) };
  });
  return { element: h("div", parts.map((part) => part.element)), fields: parts.flatMap((part) => part.fields ?? part) };
}

function field(root, path, schema, given, makeControl) {
  const [id, label] = [`field-${++lastId}`, labelOf(path, schema)];
  const [slot, note, error] = [h("div.control"), h("p.fine.warn", { hidden: true }), h("p.bad", { id: `${id}-error`, role: "alert", hidden: true })];
  const help = h("p.fine", { id: `${id}-help` }, schema.description !== `${label}.` && withCode(schema.description ?? ""));
  const element = h("div.field", h("div", h("label.name", { id: `${id}-name`, for: id, title: path.join(".") }, label), help, note), slot, error);
  let current, untouched;
  const self = {
    path,
    element,
    isMapping: schema.type === "object",
    read: () => current.read(),
    problem: () => current.problem?.(),
    isChanged: () => !same(current.read(), untouched),
    /** `origin` is the stored value that the user's edit starts from. */
    settle(value) {
      self.origin = untouched = value;
    },
    show(value) {
      self.origin = value === undefined ? schema.default : value;
      current = makeControl(self.origin, schema, root);
      Object.assign(current.input, { id }).setAttribute("aria-labelledby", `${id}-name`);
      current.input.setAttribute("aria-describedby", `${id}-help ${id}-error`);
      element.classList.toggle("wide", Boolean(current.wide));
      fill(slot, current.input);
      [self.merges, untouched] = [current.merges, current.read()];
    },
    note: (text) => (fill(note, text).hidden = !text),
    fail(text) {
      fill(error, text && withCode(text)).hidden = !text;
      current.input.ariaInvalid = String(Boolean(text));
    },
    reveal() {
      for (let folded = element.closest("details"); folded; folded = folded.parentElement.closest("details")) folded.open = true;
      element.hidden = false;
      for (const inner of element.querySelectorAll("details.edited")) inner.open = true;
      (current.input.querySelector("[aria-invalid=true]") ?? current.input.querySelector("input, select, button") ?? current.input).focus({ preventScroll: true });
      element.scrollIntoView({ block: "center" });
    },
  };
  self.show(given);
  return self;
}

function control(value, schema, root) {
  if (schema.enum && schema.alternative?.properties) return choiceOrOwn(value, schema, root);
  if (schema.enum) return choice(schema.enum, value, schema.nullable);
  if (schema.type === "boolean") {
    if (schema.nullable) return choice([[true, "On"], [false, "Off"]], value, true);
    const input = h("input", { type: "checkbox", checked: value });
    return { input, read: () => input.checked };
  }
  if (schema.type === "integer" || schema.type === "number") {
    const input = h("input", { type: "text", inputmode: "decimal", value: value ?? "" });
    // What is no number goes to the server as typed, which then says so.
    const read = (typed = input.value.trim()) => (typed === "" ? (schema.nullable ? null : "") : Number.isFinite(+typed) ? +typed : typed);
    return { input, read };
  }
  if (schema.type === "string") {
    const input = h("input", { type: "text", spellcheck: "false", value: value ?? "" });
    return { input, read: () => input.value || (schema.nullable ? null : "") };
  }
  const entry = schema.additionalProperties ?? Object.values(schema.patternProperties ?? {})[0];
  if (entry?.constructor === Object) return mapping(value ?? {}, resolved(root, entry), root);
  const items = schema.type === "array" ? resolved(root, schema.items ?? {}) : {};
  if (items.enum) return checkboxes(items.enum, value);
  if (items.type === "string") return lines(value);
  return json(value ?? (schema.type === "array" ? [] : {}));
}

export function choice(options, value, nullable) {
  const pairs = [...(nullable ? [[null, "None"]] : []), ...options.map((option) => (Array.isArray(option) ? option : [option, option]))];
  if (value && !pairs.some(([key]) => key === value)) pairs.push([value, value]);
  const input = select(pairs.map(([key, text]) => [String(key ?? ""), text]), String(value ?? pairs[0][0] ?? ""));
  return { input, read: () => pairs[input.selectedIndex][0] };
}

/** One of some names, or else an object. */
function choiceOrOwn(value, { enum: names, alternative: { properties } }, root) {
  const parts = Object.entries(properties).map(([key, inner]) => ({ key, ...control(value?.[key], resolved(root, inner), root) }));
  parts.forEach(({ key, input }) => (input.ariaLabel = labelOf([key])));
  const kind = choice([...names, [parts, `this ${parts[0].key}:`]], value?.constructor === Object ? parts : value);
  const update = () => parts.forEach(({ input }) => (input.hidden = kind.read() !== parts));
  kind.input.addEventListener("change", update);
  update();
  const read = () => (kind.read() === parts ? Object.fromEntries(parts.map((part) => [part.key, part.read()])) : kind.read());
  return { input: h("span.row", kind.input, parts.map((part) => part.input)), read };
}

export function checkboxes(options, value) {
  const boxes = options.map((option) => h("input", { type: "checkbox", value: option, checked: value?.includes(option) }));
  const input = h("div.row", { role: "group" }, boxes.map((box) => h("label.check", box, box.value)));
  return { input, read: () => boxes.filter((box) => box.checked).map((box) => box.value), merges: true };
}

export function lines(value, placeholder = "One on each line") {
  const rows = Math.min(Math.max((value?.length ?? 0) + 1, placeholder.split("\n").length, 2), 10);
  const input = h("textarea", { rows, placeholder, spellcheck: "false", value: (value ?? []).join("\n") });
  return { input, read: () => input.value.split("\n").map((line) => line.trim()).filter(Boolean), merges: true };
}

/** A row for each name, with a control for its value, or one for each of that value's keys. */
function mapping(value, schema, root) {
  const [rows, reads] = [h("div.stack"), new Map()];
  const add = (key, given) => {
    const named = h("input", { type: "text", spellcheck: "false", value: key });
    const cell = (label, inner, held) => ({ label, ...control(held ?? inner.default, inner, root) });
    const cells = schema.properties
      ? Object.entries(schema.properties).map(([part, inner]) => ({ part, ...cell(labelOf([part]), resolved(root, inner), given?.[part]) }))
      : [cell("Value", schema, given)];
    const remove = h("button.small", { type: "button", onclick: () => (row.remove(), adder.focus()) }, "Remove");
    const row = h("div.row.entry", h("label.above.key", "Name or pattern", named), cells.map((each) => h("label.above", each.label, each.input)), remove);
    reads.set(row, () => [named.value.trim(), schema.properties ? Object.fromEntries(cells.map((each) => [each.part, each.read()])) : cells[0].read()]);
    rows.append(row);
    return named;
  };
  add("");
  const [, blank] = reads.get(rows.firstChild)(); // a row that was added, and not filled in
  rows.firstChild.remove();
  Object.entries(value).forEach(([key, given]) => add(key, given));
  const adder = h("button.small", { type: "button", onclick: () => add("").focus() }, "Add one");
  const used = () => [...rows.children].map((row) => [row.querySelector("input"), ...reads.get(row)()]).filter(([, key, held]) => key || !same(held, blank));
  const problem = () => {
    const names = used().map(([, key]) => key.toLowerCase());
    const problems = used().map(([named, key], index) => {
      const text = !key ? "A row has no name." : names.indexOf(names[index]) < index && `\`${key}\` has two rows. Letter case does not tell names apart.`;
      named.ariaInvalid = String(Boolean(text));
      return text;
    });
    return [...new Set(problems.filter(Boolean))].join("\n");
  };
  const read = () => Object.fromEntries(used().map(([, ...entry]) => entry));
  return { input: h("div.stack", { role: "group" }, rows, h("div.row", adder)), read, problem, wide: true, merges: true };
}

function json(value) {
  const text = JSON.stringify(value, null, 2);
  const input = h("textarea", { rows: Math.min(text.split("\n").length + 1, 12), spellcheck: "false", value: text });
  const read = () => {
    try {
      return JSON.parse(input.value);
    } catch {
      return input.value; // the server says what it should have been
    }
  };
  return { input, read };
}
