// Builds elements. A string is always a text node, so no captured text can become markup.

/** h("p.fine", {id: "x", onclick}, ...children). The attributes are optional; empty children are left out. */
export function h(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = document.createElement(name);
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
  return h("div.head", h("div", h("h1", title), text && h("p.soft", text)), controls);
}

/** `title` may be [title, ...controls]. */
export function card(title, ...children) {
  const [name, ...controls] = [title].flat();
  return h("section.card", h("div.head", h("h2", name), controls), children);
}

export const empty = (title, ...text) => h("div.empty", h("strong", title), text.length > 0 && h("p", text));
export const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? h("code", part) : part));
export const problem = (error) => h("p.notice.error", { role: "alert" }, withCode(error.message));
export const tag = (text, tone = "") => h(`span.tag.${tone}`, text);
export const labelled = (text, control) => h("label.above", text, control);
export const plainText = (label, text) => h("pre.limited", { tabindex: 0, role: "region", "aria-label": label }, text);

/** Each item is [label, value, note, tone]. */
export function tiles(...items) {
  const tile = ([label, value, note, tone = ""]) =>
    h("div.card", h("dt", label), h(`dd.value.${tone}`, value), h("dd.fine", note));
  return h("dl.tiles", items.filter(Boolean).map(tile));
}

/** Each column is [heading, row => content, class]. */
export function table(label, columns, rows) {
  const head = h("tr", columns.map(([heading, , kind = ""]) => h(`th.${kind}`, { scope: "col" }, heading)));
  const line = (row) => h("tr", columns.map(([, content, kind = ""]) => h(`td.${kind}`, content(row))));
  const region = { tabindex: 0, role: "region", "aria-label": label };
  return h("div.scroll", region, h("table", h("thead", head), h("tbody", rows.map(line))));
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

/** A part of a page that is drawn again whenever `load` answers differently. It keeps the reader's place. */
export async function live(load, draw, seconds = 3) {
  const [trouble, content] = [h("div", { hidden: true }), h("div.stack")];
  const focusable = () => [...content.querySelectorAll("a, button, summary, [tabindex]")];
  let shown;
  const show = (data) => {
    if (JSON.stringify(data) === shown) return;
    shown = JSON.stringify(data);
    const [place, link] = [focusable().indexOf(document.activeElement), document.activeElement?.href];
    const opened = [...content.querySelectorAll("details")].map((details) => details.open);
    const scrolled = [...content.querySelectorAll(".scroll")].map((region) => region.scrollLeft);
    fill(content, draw(data));
    content.querySelectorAll("details").forEach((details, index) => (details.open = opened[index] ?? false));
    content.querySelectorAll(".scroll").forEach((region, index) => (region.scrollLeft = scrolled[index] ?? 0));
    if (place < 0) return;
    (focusable().find((item) => link && item.href === link) ?? focusable()[place])?.focus({ preventScroll: true });
  };
  const poll = async () => {
    try {
      if (!document.hidden) show(await load());
      trouble.hidden = true;
    } catch (error) {
      if (trouble.hidden) fill(trouble, problem(error)).hidden = false;
    }
    setTimeout(poll, seconds * 1000);
  };
  show(await load());
  setTimeout(poll, seconds * 1000);
  return h("div.stack", trouble, content);
}
