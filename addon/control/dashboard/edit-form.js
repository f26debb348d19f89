// A form that saves whole or not at all, and loses no edit: not its user's, and not one made elsewhere meanwhile.

import { me } from "./api.js";
import { fill, form, h } from "./dom.js";
import { sentence } from "./format.js";
import { labelOf } from "./labels.js";
import { nested, same, valueAt } from "./schema-form.js";

const OUTDATED = 412;
const MAX_TRIES = 5;
const forms = new Map(); // the fields of each

export const hasEdits = (within = document) => [...forms].some(([element, fields]) => within.contains(element) && fields.some((each) => each.isChanged()));
addEventListener("beforeunload", (event) => hasEdits() && event.preventDefault());

/**
 * `read()` gives {values, version} as stored now, if anything is. `write(changes, version, mappings)` stores the changes and gives the
 * new values; `mappings` are the paths that it must replace, not merge. `done(values)` gives what to say then.
 */
export function editForm({ element, fields }, { read, write, done, isStored = true }) {
  if (!me.mayWrite) return h("fieldset.locked", { disabled: true }, element, h("p.fine", "Your key may read these settings, but not change them."));
  const status = h("div", { role: "status" });

  async function save() {
    fields.forEach((each) => each.fail(""));
    const mistyped = fields.map((each) => [each, each.problem()]).filter(([, text]) => text);
    if (mistyped.length) return refused(mistyped);
    const typed = new Map(fields.filter((each) => each.isChanged()).map((each) => [each, each.read()]));
    if (!typed.size && isStored) return h("span.soft", "Nothing has changed.");
    for (let tries = 1; ; tries++) {
      const { values: stored, version } = (await read()) ?? {};
      const wanted = [...typed].map(([each, value]) => [each, stored ? joined(each, value, valueAt(stored, each.path)) : value]);
      const clashes = wanted.filter(([, value]) => value === undefined).map(([each]) => [each, clash(each, typed.get(each), valueAt(stored, each.path))]);
      if (clashes.length) return refused(clashes);
      try {
        const mappings = wanted.filter(([each]) => each.isMapping).map(([each]) => each.path.join("."));
        return settled(typed, await write(nested(wanted.map(([each, value]) => [each.path, value])), version, mappings));
      } catch (error) {
        if (error.status === OUTDATED && tries < MAX_TRIES) continue;
        const placed = Object.entries(error.fields ?? {}).map(([place, text]) => located(fields, place, text, new Map(wanted)));
        if (!placed.length || placed.includes(undefined)) throw error;
        return refused(placed);
      }
    }
  }

  async function settled(typed, values) {
    for (const each of fields) {
      if (typed.has(each)) each.settle(typed.get(each));
      // What was typed while the save was under way stays, and is still unsaved.
      if (!each.isChanged() && !same(each.origin, valueAt(values, each.path))) each.show(valueAt(values, each.path));
    }
    const said = await done(values);
    return [said, hasEdits(whole) && h("p.warn", "What you typed meanwhile is not saved yet.")];
  }

  const whole = form(element, "Save", save, status);
  const onedit = () => fill(status, hasEdits(whole) && h("span.warn", "Not saved yet."));
  element.addEventListener("input", onedit);
  element.addEventListener("click", (event) => event.target.matches("button") && onedit());
  forms.set(whole, fields);
  return whole;
}

/** The user's edit, on top of what is stored now. Gives undefined if the two contradict each other. */
function joined({ origin, merges }, mine, theirs) {
  if (same(theirs, origin) || same(theirs, mine) || theirs === undefined) return mine;
  if (!merges) return undefined;
  if (Array.isArray(mine)) return [...new Set([...theirs.filter((item) => mine.includes(item) || !origin.includes(item)), ...mine.filter((item) => !origin.includes(item))])];
  const rows = rowsOf(origin, mine, theirs);
  if (rows.some((row) => row.clashes)) return undefined;
  return Object.fromEntries(rows.map((row) => (row.isEdited ? row.mine : row.theirs)).filter(Boolean));
}

/** Each name's [name, value] in the three mappings. Letter case does not tell names apart. */
function rowsOf(...mappings) {
  const byName = mappings.map((mapping) => new Map(Object.entries(mapping).map((entry) => [entry[0].toLowerCase(), entry])));
  return [...new Set(byName.toReversed().flatMap((each) => [...each.keys()]))].map((name) => {
    const [origin, mine, theirs] = byName.map((each) => each.get(name));
    const isEdited = !same(mine, origin);
    return { origin, mine, theirs, isEdited, clashes: isEdited && !same(theirs, origin) && !same(theirs, mine) };
  });
}

/** Takes note of their value, so that a second save replaces it. Of a mapping, that holds only for the rows that clash. */
function clash(field, mine, theirs) {
  const changedTo = (value) => (value === undefined ? "was removed elsewhere" : `was changed elsewhere${typeof value === "object" ? "" : ` to \`${value}\``}`);
  const rows = field.merges && rowsOf(field.origin, mine, theirs);
  field.origin = rows ? Object.fromEntries(rows.map((row) => (row.clashes ? row.theirs : row.origin)).filter(Boolean)) : theirs;
  const said = rows ? rows.filter((row) => row.clashes).map((row) => `\`${(row.theirs ?? row.mine)[0]}\` ${changedTo(row.theirs?.[1])}`) : [`This ${changedTo(theirs)}`];
  return `${said.join(", and ")} since you opened the page. Save again to replace ${said.length > 1 ? "them" : "it"} with yours.`;
}

/** The field that the server's `place` lies in, and the problem in the user's words. */
function located(fields, place, text, sent) {
  const field = fields.find(({ path }) => `${place}.`.replace("[", ".").startsWith(`${path.join(".")}.`));
  if (!field) return undefined;
  const [, index, inner] = place.slice(field.path.join(".").length).match(/^(?:\[(\d+)\])?\.?(.*)$/s);
  const item = sent.get(field)?.[index];
  const subject = item?.engine ? `Step ${+index + 1}, ${item.engine}` : typeof item === "string" ? `\`${item.slice(0, 40)}${item.length > 40 ? "…" : ""}\`` : inner;
  const plain = text
    .replace(/^([\w.]+): (?=should|this)/gm, (_, key) => `${labelOf(key.split("."))} `)
    .replace(/a valid (integer|number)\b.*/g, (_, kind) => `a ${kind === "integer" ? "whole " : ""}number`)
    .replace(/greater than or equal to/g, "at least")
    .replace(/less than or equal to/g, "at most")
    .replace(/^should/, "this should")
    .replace(/^String should have/, "it may have")
    .replace(/, not '.{60,}$/s, "");
  return [field, `${subject ? `${subject}: ${plain}` : sentence(plain)}${/[.?]$/.test(plain) ? "" : "."}`];
}

function refused(problems) {
  for (const [field, own] of Map.groupBy(problems, ([field]) => field)) field.fail(own.map(([, text]) => text).join("\n"));
  problems[0][0].reveal();
  return h("span.bad", "Nothing was saved. The marked field says why.");
}
