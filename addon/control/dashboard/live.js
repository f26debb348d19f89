// A part of a page that follows the traffic, but never moves under its reader.

import { fill, h, problem } from "./dom.js";

const POLL_SECONDS = 3;

/** Draws `load`'s answer again whenever it differs, unless `holds(content)`. The element's `refresh()` does so at once. */
export async function live(load, draw, holds = () => false) {
  const [trouble, content] = [h("div", { hidden: true }), h("div.stack.live", { tabindex: -1 })];
  const onclick = async () => {
    await refresh();
    content.focus({ preventScroll: true }); // the button has gone
  };
  const waiting = h("button.primary.waiting", { type: "button", hidden: true, onclick }, "Show new figures");
  let [shown, asked] = [undefined, 0];

  async function update(forced) {
    const turn = ++asked;
    try {
      const data = await load();
      trouble.hidden = true;
      if (turn !== asked || JSON.stringify(data) === shown) return;
      waiting.hidden = forced || !(isInUse(content) || holds(content));
      if (!waiting.hidden) return;
      shown = JSON.stringify(data);
      redraw(content, draw(data));
    } catch (error) {
      if (shown === undefined) throw error;
      if (trouble.hidden) fill(trouble, problem(error)).hidden = false;
    }
  }

  let refreshing;
  const refresh = () => (refreshing = update(true));
  const poll = async () => {
    await refreshing; // what the reader asked for must not be overtaken, and then held back
    if (!document.hidden) await update(false);
    setTimeout(poll, POLL_SECONDS * 1000);
  };
  await refresh();
  setTimeout(poll, POLL_SECONDS * 1000);
  return Object.assign(h("div.stack", trouble, content, waiting), { refresh });
}

function isInUse(content) {
  const selection = getSelection();
  const selected = !selection.isCollapsed && selection.containsNode(content, true);
  return selected || content.querySelector(":is(tbody tr, a, button, .plot):hover, :is(a, input, select, .plot):focus") !== null;
}

/** Keeps what was open, scrolled and focused. */
export function redraw(content, children) {
  const all = (selector) => [...content.querySelectorAll(selector)];
  const focusable = "a, button, summary, [tabindex]";
  const [focused, text] = [all(focusable).indexOf(document.activeElement), document.activeElement?.textContent];
  const [opened, scrolled] = [all("details").map((each) => each.open), all(".scroll").map((each) => each.scrollLeft)];
  fill(content, children);
  all("details").forEach((details, index) => (details.open = opened[index] ?? false));
  all(".scroll").forEach((region, index) => (region.scrollLeft = scrolled[index] ?? 0));
  if (focused < 0) return;
  const same = [all(focusable)[focused], ...all(focusable)].find((each) => each?.textContent === text);
  same?.focus({ preventScroll: true });
}
