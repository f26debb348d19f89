// The original beside what was sent.

import { h } from "./dom.js";
import { counted } from "./format.js";

const CONTEXT_LINES = 3;
const MAX_HUNKS = 3000;

export function diffView(original, sent) {
  const rows = hunks(original.split("\n"), sent.split("\n")).flatMap(({ same, left, right }) => {
    if (!same) return row("changed", left, right);
    const part = (from, to) => row("same", left.slice(from, to), right.slice(from, to));
    if (left.length < 4 * CONTEXT_LINES) return part(0);
    const unfold = (event) => {
      event.target.parentElement.focus({ preventScroll: true });
      event.target.replaceWith(part(CONTEXT_LINES, -CONTEXT_LINES));
    };
    const hidden = counted(left.length - 2 * CONTEXT_LINES, "line");
    const fold = h("button", { type: "button", onclick: unfold }, `Show ${hidden} with the same words`);
    return [part(0, CONTEXT_LINES), fold, part(-CONTEXT_LINES)];
  });
  const region = { tabindex: 0, role: "region", "aria-label": "The original and what was sent" };
  return h("div.diff", region, h("div.titles", h("span", "Original"), h("span", "Sent")), rows);
}

/** Shows the control characters that a terminal would have obeyed. */
export const visible = (text) => text.replace(/[\0-\x08\x0b-\x1f]/g, (char) => String.fromCharCode(0x2400 + char.charCodeAt(0)));

function row(kind, left, right) {
  const side = (lines) => h("pre", visible(lines.map((line) => `${line}\n`).join("")));
  return h(`div.${kind}`, side(left), side(right));
}

/** A patience diff: lines that each side holds once are anchors, and matches grow outwards from them. */
function hunks(left, right) {
  const [a, b] = [left, right].map((lines) => lines.map((line) => line.trim()));
  const found = [];
  let [i, j] = [0, 0];
  const take = (same, toI, toJ) => {
    if (toI > i || toJ > j) found.push({ same, left: left.slice(i, toI), right: right.slice(j, toJ) });
    [i, j] = [toI, toJ];
  };
  const takeMatching = () => {
    let run = 0;
    while (i + run < a.length && a[i + run] === b[j + run]) run++;
    take(true, i + run, j + run);
  };
  takeMatching();
  for (let [x, y] of [...anchors(a, b), [a.length, b.length]]) {
    if (x < i || y < j || (found.length > MAX_HUNKS && x < a.length)) continue;
    while (x > i && y > j && a[x - 1] === b[y - 1]) [x, y] = [x - 1, y - 1];
    take(false, x, y);
    takeMatching();
  }
  return found;
}

/** The longest chain of such lines that has the same order on both sides. */
function anchors(a, b) {
  const [inA, inB] = [a, b].map((lines) => {
    const places = new Map();
    lines.forEach((line, place) => places.set(line, places.has(line) ? -1 : place));
    return places;
  });
  const ends = [];
  for (const [line, x] of inA) {
    const y = inB.get(line) ?? -1;
    if (x < 0 || y < 0 || !line) continue;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle].y < y) low = middle + 1;
      else high = middle;
    }
    ends[low] = { x, y, previous: ends[low - 1] };
  }
  const chain = [];
  for (let link = ends.at(-1); link; link = link.previous) chain.push([link.x, link.y]);
  return chain.reverse();
}
