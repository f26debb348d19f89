// Numbers, times and labels in words.

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const ENGINES = { earlier: "decided before a restart", added: "added by Tersewire", aging: "aging" };

export const whole = (number) => Math.round(number).toLocaleString("en");
export const compact = (number) => (Math.abs(number) < 10_000 ? whole(number) : COMPACT.format(number));
export const percent = (number) => `${number.toFixed(1)}%`;
export const share = (part, all) => percent(all ? (100 * part) / all : 0);
export const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
export const words = (label) => label.replaceAll("_", " ");
export const engineName = (id) => ENGINES[id] ?? id;

export function dollars(amount, digits = Math.abs(amount) >= 0.1 || Math.abs(amount) < 0.00005 ? 2 : 4) {
  const style = { style: "currency", currency: "USD", signDisplay: "negative" };
  return amount.toLocaleString("en", { ...style, minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export function bytes(number) {
  const power = Math.min(Math.floor(Math.log10(number || 1) / 3), 3);
  return `${+(number / 1000 ** power).toFixed(1)} ${["B", "kB", "MB", "GB"][power]}`;
}

/** Today's moments are only a time. */
export function moment(seconds) {
  const date = new Date(seconds * 1000);
  if (date.toDateString() === new Date().toDateString()) return date.toLocaleTimeString([], { hourCycle: "h23" });
  return date.toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

/** "maxLinesPerResult" -> "Max lines per result" */
export function title(key) {
  const spaced = key.replace(/(?<=[a-z])(?=[A-Z0-9])/g, " ").toLowerCase();
  const text = spaced.replace(/\b(mcp|slm|rtk|ccr|json|ttl)\b/g, (acronym) => acronym.toUpperCase());
  return text[0].toUpperCase() + text.slice(1);
}
