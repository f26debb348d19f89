// The original beside what was sent. The server compares them; this only draws its answer.

import { api } from "./api.js";
import { h } from "./dom.js";
import { counted, visible } from "./format.js";

const CONTEXT_LINES = 3;
const PAST_THE_END = "Only the start of this text is kept. Below, lines may be shaded just because the other side ends sooner.";
const SHOWN_SPACE = { " ": "·", "\t": "→", "\n": "↵\n" };

export async function diffView(original, sent, clipped = false) {
  const { hunks, timedOut } = await api("compression/compare", "POST", { original, sent, clipped });
  const rows = hunks.flatMap(({ same, removed, added, clipped }) => (same === undefined ? [clipped && h("p.notice", PAST_THE_END), changedRow(removed, added)] : sameRows(same)));
  const region = { tabindex: 0, role: "region", "aria-label": "The original and what was sent" };
  const slow = timedOut && h("p.notice", "The comparison ran out of time, so some text that is the same on both sides is shaded as changed. Reload to try again.");
  return h("div.diff", region, slow, h("div.titles", h("span", "− Original"), h("span", "+ Sent")), rows);
}

function sameRows(text) {
  const lines = text.match(/[^\n]*\n|[^\n]+/g);
  const part = (from, to) => h("div.same", [0, 1].map(() => h("pre", visible(lines.slice(from, to).join("")))));
  if (lines.length < 4 * CONTEXT_LINES) return part(0);
  const unfold = ({ target }) => {
    target.parentElement.focus({ preventScroll: true });
    target.replaceWith(part(CONTEXT_LINES, -CONTEXT_LINES));
  };
  const fold = h("button", { type: "button", onclick: unfold }, `Show ${counted(lines.length - 2 * CONTEXT_LINES, "unchanged line")}`);
  return [part(0, CONTEXT_LINES), fold, part(-CONTEXT_LINES)];
}

function changedRow(removed, added) {
  const side = (kind, pieces, other) => {
    // Where only spacing differs it is spelled out, since it could not be seen.
    const spelled = (text, index) => (`${text}${other[index]}`.trim() ? text : text.replace(/[ \t\n]/g, (space) => SHOWN_SPACE[space]));
    const piece = (text, index) => text && (index % 2 ? h(kind, visible(spelled(text, index))) : visible(text));
    return h(`pre.${kind}`, pieces.map(piece));
  };
  return h("div.changed", side("del", removed, added), side("ins", added, removed));
}

/** Links to the originals that a text's markers stand for. */
export function cutLinks(text) {
  const hashes = new Set([...text.matchAll(/\[CCR retrieve hash=([0-9a-f]{24})/g)].map((match) => match[1]));
  return [...hashes].slice(0, 20).map((hash) => h("p.fine", "Its marker stands for ", h("a", { href: `/dashboard/context/ccr?hash=${hash}` }, `the cut ${hash.slice(0, 8)}`), "."));
}
