// The figures that the overview, a conversation and a call all show: the bill, its parts, and what fills the prompt.

import { ranking } from "./charts.js";
import { card, h, link } from "./dom.js";
import { SPEND, apportioned, billed, compact, digitsFor, dollars, percent, share, sum } from "./format.js";

export const SPEND_SERIES = Object.entries(SPEND).map(([colour, label]) => ({ colour, label }));
export const spendOf = ({ spend }) => Object.keys(SPEND).map((key) => spend[key]);
const OWN_TEXT = { system: "System prompt", user: "Your messages", assistant: "The agent's replies", calls: "The agent's tool calls", thinking: "Thinking", images: "Images", other: "Not visible in the request" };
const UNSEEN = "“Not visible in the request” is what the provider counted beyond the text that we see: its own additions for tools, hidden thinking, and history that it holds itself.";
export const unseenNote = (labels) => labels.includes(OWN_TEXT.other) && h("p.fine", UNSEEN);

/** The first two tiles of a page. `to(filter)` links to the calls behind a figure. */
export function billTiles(sums, to = () => undefined) {
  const bill = sums.bill ?? sums.atApiPrices;
  const tokens = `${compact(sums.tokensSaved)} tokens`;
  if (!bill) {
    return [
      ["Input tokens", compact(sums.tokensAfter), "No price is known for this model", { href: to({ sort: "tokens" }) }],
      ["Saved", tokens, `${percent(sums.avgSavingsPct)} of ${compact(sums.tokensBefore)}`, { tone: "good", href: to({ sort: "saved" }) }],
    ];
  }
  const { after, saved, before } = billed(bill);
  return [
    [`${sums.bill ? "Spend" : "Worth at API prices"}${sums.estimated ? ", partly estimated" : ""}`, after, `${before} without Tersewire`, { href: to({ sort: "cost" }) }],
    bill.saved < 0
      ? ["Paid extra, estimated", saved.replace("-", ""), `${percent(-bill.savedPct)} more`, { tone: "bad", href: to({ sort: "saved", order: "asc" }) }]
      : ["Saved, estimated", saved, `${percent(bill.savedPct)} less · ${tokens}`, { tone: "good", href: to({ sort: "saved" }) }],
  ];
}

const byPart = (values) => Object.fromEntries(values.map((value, index) => [SPEND_SERIES[index].colour, value]));

/** The parts of the spend as they are shown, which add up to it. */
export const shownSpend = (sums) => byPart(apportioned(spendOf(sums), digitsFor(sums.cost)));
export const spendTexts = (sums) => byPart(Object.values(shownSpend(sums)).map((amount) => dollars(amount, digitsFor(sums.cost))));

export function spendCard(sums, to = () => undefined) {
  if (!sums.cost) return false;
  const [texts, parts] = [spendTexts(sums), SPEND_SERIES.filter(({ colour }) => sums.spend[colour] > 0)];
  const row = ({ colour, label }, href = to({ spend: colour, sort: "cost" })) =>
    h("div.line", h("span", h(`i.swatch.${colour}`), href ? link(href, label) : label), h("span.soft", share(sums.spend[colour], sums.cost)), h("strong", texts[colour]));
  const bar = h("div.shares", { "aria-hidden": "true" }, parts.map(({ colour }) => h(`i.${colour}`, { style: { flexGrow: (100 * sums.spend[colour]) / sums.cost } })));
  return card("Where the money went", bar, h("div.ranks", parts.map((part) => row(part))));
}

/** A part of the prompt; `label` names the server of tools, or the tool of results. */
export function partName(kind, label) {
  if (kind === "tools") return label ? `Tools of ${label}` : "Built-in tools";
  return kind === "results" ? `Results of ${label || "other tools"}` : (OWN_TEXT[kind] ?? kind);
}

/** A call's context as [label, tokens]. */
export function contextParts({ tools, results, ...own }) {
  return [
    [OWN_TEXT.system, own.system],
    ...Object.entries(tools).map(([server, tokens]) => [partName("tools", server), tokens]),
    ...Object.entries(results).map(([tool, tokens]) => [partName("results", tool), tokens]),
    ...Object.entries(own).filter(([key]) => key !== "system").map(([key, tokens]) => [partName(key), tokens]),
  ].filter(([, tokens]) => tokens > 0);
}

export function contextCard(context) {
  const parts = contextParts(context);
  const all = sum(parts.map(([, tokens]) => tokens));
  const items = parts.map(([label, amount]) => ({ label, amount, text: compact(amount), note: share(amount, all), colour: "reads" }));
  return card("What fills the prompt, in tokens", ranking(items), unseenNote(items.map((item) => item.label)));
}
