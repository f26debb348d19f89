// The period that a page's figures cover, and the links that carry it to the next page.

import { h } from "./dom.js";
import { clock, day } from "./format.js";

const PERIODS = { "24h": "24 hours", "7d": "7 days", "30d": "30 days", all: "All" };
const STORED = "tersewire-period";

/** Puts the last period chosen into a query that names none, and gives the control that changes it. */
export function periodControl(query) {
  if (!query.has("since")) query.set("since", sessionStorage.getItem(STORED) ?? "24h");
  const since = query.get("since");
  const isPreset = Object.hasOwn(PERIODS, since) && !query.has("until");
  if (isPreset) sessionStorage.setItem(STORED, since);
  const choose = (key) => (event) => (event.currentTarget.href = addressWith({ since: key, until: null, offset: null }));
  const option = ([key, text]) => h("a", { href: `?since=${key}`, onclick: choose(key), "aria-current": isPreset && key === since && "true" }, text);
  return h("nav.segments", { "aria-label": "Period" }, !isPreset && h("a", { "aria-current": "true" }, span(Date.parse(since) / 1000, +query.get("until"))), Object.entries(PERIODS).map(option));
}

/** This page's address as it is now, with some of its query changed. null removes a key. */
export function addressWith(changes) {
  const query = new URLSearchParams(location.search);
  for (const [key, value] of Object.entries(changes)) value === null ? query.delete(key) : query.set(key, value);
  return `?${query}`;
}

/** A stretch of time, in the reader's own zone. */
export function span(start, end) {
  if (!start) return "Chosen dates";
  if (!end) return `From ${day(start)}, ${clock(start)}`;
  if (clock(start) === clock(end) && new Date(start * 1000).getHours() === 0) return day(start) === day(end - 1) ? day(start) : `${day(start)} to ${day(end - 1)}`;
  return `${day(start)}, ${clock(start)} to ${day(start) === day(end - 1) ? "" : `${day(end)}, `}${clock(end)}`;
}

export const callsLink = (filter) => `/dashboard/calls?${new URLSearchParams(filter)}`;
export const conversationLink = (id) => `/dashboard/conversations/${encodeURIComponent(id)}`;
export const between = (start, end) => ({ since: new Date(start * 1000).toISOString(), until: end });
