// Builds elements. A string is always a text node, so no captured text can become markup.

/** h("p.fine", {id: "x", onclick}, ...children). The attributes are optional; empty children are left out. */
export function h(selector, ...children) {
  const [tagName, ...classes] = selector.split(".");
  const element = document.createElement(tagName);
  if (classes.length) element.className = classes.filter(Boolean).join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  fill(element, children);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (key === "value" || key === "checked") element[key] = value;
    else if (value !== undefined && value !== null && value !== false) element.setAttribute(key, value);
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function pageHead(title, text, ...controls) {
  document.title = `${title} · Tersewire`;
  return h("div.head", h("div", h("h1", title), text && h("p.soft", text)), controls.some(Boolean) && h("div.row", controls));
}

/** `title` may be [title, ...controls]. */
export function card(title, ...children) {
  const [heading, ...controls] = [title].flat();
  return h("section.card", h("div.head", h("h2", heading), controls), children);
}

export const empty = (title, ...text) => h("div.empty", h("strong", title), text.length > 0 && h("p", text));
export const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", part) : part));
export const problem = (error) => h("p.notice.error", { role: "alert" }, withCode(error.message));
export const link = (href, ...text) => h("a", { href }, text);
export const name = (text) => h("span.clipped", { title: text }, text); // of any length, so it must not widen its place
export const tag = (text, tone = "") => h(`span.tag.${tone}`, text);
export const labelled = (text, control) => h("label.above", text, control);
export const plainText = (label, text) => h("pre.limited", { tabindex: 0, role: "region", "aria-label": label }, text);

/** Each item is [label, value, note, {tone, href}]. */
export function tiles(...items) {
  const tile = ([label, value, note, { tone = "", href } = {}]) =>
    h("div.card", h("dt", href ? link(href, label) : label), h(`dd.value.${tone}`, value), h("dd.fine", note));
  return h("dl.tiles", items.filter(Boolean).map(tile));
}

/** Each option is a value or [value, text]. */
export function select(options, value, attributes = {}) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const items = pairs.map(([key, text]) => h("option", { value: key }, text));
  return h("select", { ...attributes, value: value ?? pairs[0]?.[0] }, items);
}

/** Runs `work` for a button, and puts what it returns, or its error, in `outlet`. */
export async function attempt(trigger, outlet, work) {
  if (trigger.ariaBusy === "true") return;
  trigger.ariaBusy = "true"; // `disabled` would throw the keyboard's focus away
  try {
    fill(outlet, await work());
  } catch (error) {
    fill(outlet, problem(error));
  } finally {
    trigger.ariaBusy = "false";
  }
}

export function button(text, outlet, work, kind = "") {
  return h(`button.${kind}`, { type: "button", onclick: (event) => attempt(event.currentTarget, outlet, work) }, text);
}

/** A form with one button. Ctrl+Enter sends it from a text area too. */
export function form(fields, action, work, outlet = h("div", { role: "status" })) {
  const submit = h("button.primary", action);
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(submit, outlet, work);
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
  };
  return h("form.stack", { onsubmit, onkeydown }, fields, h("div.row", submit, outlet.role === "status" && outlet));
}

/** Content that is made when it is first opened. */
export function folded(summary, make) {
  const details = h("details", h("summary", summary));
  details.addEventListener("toggle", async () => details.append(h("div.stack", await make())), { once: true });
  return details;
}

/** Asks before something that can't be undone. `scope` names all that will go. */
export function confirmed(question, scope, action) {
  const answer = (value) => h(value ? "button.primary.danger" : "button", { type: "button", autofocus: !value, onclick: () => dialog.close(value) }, value ? action : "Cancel");
  const dialog = h("dialog", { "aria-label": question }, h("div.stack", h("h2", question), [scope].flat().filter(Boolean).map((text) => h("p", text)), h("div.row.end", answer(""), answer("yes"))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    }),
  );
}
