// The columns of the lists of calls and of conversations, which several pages share.

import { h, link, name, tag } from "./dom.js";
import { COSTS, SPEND, causeName, compact, digitsFor, dollars, duration, engineName, moment, share, whole, words } from "./format.js";
import { conversationLink } from "./period.js";

const MAX_TAGS = 2;

export const digitsOf = (rows) => digitsFor(Math.max(0, ...rows.map((row) => row.cost ?? row.atApiPrices?.after ?? 0)));
const varies = (rows, key) => new Set(rows.map((row) => row[key])).size > 1;

export function cost({ cost: amount, atApiPrices, estimated }, digits) {
  if (amount !== null && estimated) return h("span", { title: "An estimate: a count of tokens or a price was missing." }, `~${dollars(amount, digits)}`);
  if (amount !== null) return dollars(amount, digits);
  return atApiPrices ? h("span.soft", { title: "On a subscription. This is its worth at API prices." }, `(${dollars(atApiPrices.after, digits)})`) : h("span.soft", "no price");
}

export function saved({ bill, tokensSaved }, digits) {
  if (!bill) return h("span.soft", `${compact(tokensSaved)} tokens`);
  const amount = Number(bill.saved.toFixed(digits));
  return h(amount < 0 ? "span.bad" : amount > 0 ? "span.good" : "span.soft", dollars(amount, digits));
}

/** The figure that led to this list, call by call, so that the column adds up to it. */
function figureColumn(calls, query) {
  const part = (kind) => (call) => call.parts[`${kind}:${query.get(kind)}`];
  const spend = query.get("spend");
  const [heading, amountOf] =
    (Object.hasOwn(SPEND, spend) && [SPEND[spend], (call) => call.spend[spend]]) ||
    (Object.hasOwn(COSTS, spend) && [COSTS[spend], ({ bill }) => (spend === "rebases" ? bill?.rebaseCost : bill?.retrievalCost)]) ||
    (query.has("miss") && ["Lost to the miss", (call) => call.spend.misses]) ||
    (query.has("engine") && [`Saved by ${engineName(query.get("engine"))}`, part("engine")]) ||
    (query.has("lever") && ["Saved by this lever", part("lever")]) ||
    (query.has("context") && ["Cost of this part", part("context")]) ||
    (query.has("advice") && ["Could be saved", part("advice")]) ||
    [];
  if (!heading || !calls.some((call) => call.cost !== null)) return false;
  const digits = digitsFor(Math.max(...calls.map((call) => Math.abs(amountOf(call) ?? 0))));
  return [heading, (call) => (amountOf(call) === undefined ? "–" : dollars(amountOf(call), digits)), "number.figure"];
}

/** `query` holds the list's filters. */
export function callColumns(calls, query) {
  const digits = digitsOf(calls);
  return [
    ["Time", (call) => link(`/dashboard/calls/${call.id}`, moment(call.at)), "", "at"],
    ["Cost", (call) => cost(call, digits), "number", "cost"],
    figureColumn(calls, query),
    ["Saved", (call) => saved(call, digits), "number", "saved"],
    ["Prompt", (call) => compact(call.tokensAfter), "number", "tokens"],
    ["Cached", (call) => (call.measured ? share(call.cacheReadTokens, call.tokensAfter) : ""), "number"],
    ["What happened", events, "whole", "misses"],
    ["Model", (call) => name(call.model || call.provider)],
    varies(calls, "person") && ["Person", (call) => name(call.person)],
    varies(calls, "conversation") && ["Conversation", (call) => call.conversation && link(conversationLink(call.conversation), call.conversation.slice(0, 8))],
  ];
}

export function conversationColumns(rows) {
  const digits = digitsOf(rows);
  return [
    ["Conversation", (row) => link(conversationLink(row.id), name(row.title || row.id.slice(0, 8))), "fit"],
    ["Cost", (row) => cost(row, digits), "number", "cost"],
    ["Saved", (row) => saved(row, digits), "number", "saved"],
    ["Cache misses", (row) => (row.missCount ? [h("span.soft", `${whole(row.missCount)}×`), row.bill && ` ${dollars(row.spend.misses, digits)}`] : h("span.soft", "none")), "number", "misses"],
    ["Calls", (row) => whole(row.count), "number", "count"],
    rows.some((row) => row.project) && ["Project", (row) => name(row.project)],
    varies(rows, "person") && ["Person", (row) => name(row.person)],
    ["Model", (row) => name(row.model)],
    ["Last call", (row) => moment(row.lastAt), "", "at"],
  ];
}

/** A pause counts from the length that ends the shortest cache. */
export const isPause = (call) => call.pauseSeconds >= 300;

function events(call) {
  if (call.status >= 400 || !call.status) return tag(call.status ? `HTTP ${call.status}` : "no reply", "bad");
  const engines = Object.entries(call.engines).filter(([, tokens]) => tokens > 0).sort((a, b) => b[1] - a[1]);
  const notable = [
    call.own && tag("Tersewire's own call"),
    call.cacheMiss && tag(causeName(call.cacheMiss.cause), "bad"),
    isPause(call) && tag(`after ${duration(call.pauseSeconds)}`, "warn"),
    call.aged && !call.cacheMiss && tag("aged"),
    call.skipReason && tag(`sent as it came: ${words(call.skipReason)}`),
  ].filter(Boolean);
  const more = engines.length > MAX_TAGS && tag(`+${engines.length - MAX_TAGS}`);
  return h("span.tags", notable.length ? notable : [engines.slice(0, MAX_TAGS).map(([id]) => tag(engineName(id))), more]);
}
