// Numbers, times and labels in words.

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const ENGINES = { earlier: "decided before a restart", added: "added by Tersewire", hidden_tools: "hidden tools", deferred_tools: "tools on demand" };

export const SPEND = {
  reads: "Reading the cache",
  writes: "Writing new text",
  misses: "Cache misses",
  uncached: "Uncached input",
  output: "Output",
  own: "Tersewire's own calls",
};
export const COSTS = { rebases: "Rewriting cached text", retrievals: "Fetching cuts and tools" }; // ours, which the saving is net of
const LEVERS = { marks: "Cache marks", lifetime: "A longer cache lifetime", refreshes: "Keeping the cache warm" };
export const CAUSES = {
  expired: "The cache lapsed in a pause",
  model_changed: "The model changed",
  tools_changed: "The tools changed",
  system_changed: "The system prompt changed",
  messages_changed: "An earlier message changed",
  settings_changed: "A request setting changed",
  aged: "Tersewire aged the history",
  key_changed: "A fork began a cache of its own",
  reasoning_dropped: "The provider dropped old reasoning",
  evicted: "The provider ended the cache early",
  routing: "The provider's routing",
  unknown: "No cause was found",
};

export const whole = (number) => Math.round(number).toLocaleString("en");
export const compact = (number) => (Math.abs(number) < 10_000 ? whole(number) : COMPACT.format(number));
export const percent = (number) => `${number.toFixed(1)}%`;
export const share = (part, all) => percent(all ? (100 * part) / all : 0);
export const counted = (number, noun, plural = `${noun}s`) => `${whole(number)} ${number === 1 ? noun : plural}`;
export const words = (label) => label.replaceAll("_", " ");
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const engineName = (id) => ENGINES[id] ?? id;
export const leverName = (id) => LEVERS[id] ?? sentence(words(id));
export const causeName = (cause) => CAUSES[cause] ?? sentence(words(cause));
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Amounts that stand side by side take their digits from the largest, so that they can be compared and added. */
export const digitsFor = (largest) => (Math.abs(largest) >= 1 || !largest ? 2 : 4);

/** Half a cent goes up, as in `stats`. Sums are exact to a millionth. */
const unitsOf = (amount, digits) => Math.sign(amount) * Math.round(Math.round(Math.abs(amount) * 1e6) / 10 ** (6 - digits));

export function dollars(amount, digits = digitsFor(amount)) {
  const style = { style: "currency", currency: "USD", signDisplay: "negative" };
  return amount.toLocaleString("en", { ...style, minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** A bill's three amounts, rounded so that `before` less `after` is `saved`. */
export function billed({ after, saved }, digits = digitsFor(after)) {
  const [paid, spared] = [after, saved].map((amount) => unitsOf(amount, digits) / 10 ** digits);
  return { after: dollars(paid, digits), saved: dollars(spared, digits), before: dollars(paid + spared, digits) };
}

/** The parts of a total, rounded so that they still add up to it. */
export function apportioned(amounts, digits, total = sum(amounts)) {
  const exact = amounts.map((amount) => amount * 10 ** digits);
  const units = exact.map(Math.floor);
  const byRemainder = [...exact.keys()].sort((a, b) => exact[b] - units[b] - (exact[a] - units[a]));
  for (const index of byRemainder.slice(0, Math.max(unitsOf(total, digits) - sum(units), 0))) units[index]++;
  return units.map((count) => count / 10 ** digits);
}

export function bytes(number) {
  const power = Math.min(Math.floor(Math.log10(number || 1) / 3), 3);
  return `${+(number / 1000 ** power).toFixed(1)} ${["B", "kB", "MB", "GB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${+(seconds / 3600).toFixed(1)} h` : `${Math.round(seconds / 86_400)} days`;
}

export const day = (seconds) => new Date(seconds * 1000).toLocaleDateString([], { month: "short", day: "numeric" });
export const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** Today's moments are only a time. */
export function moment(seconds) {
  const date = new Date(seconds * 1000);
  if (date.toDateString() === new Date().toDateString()) return date.toLocaleTimeString([], { hourCycle: "h23" });
  return `${day(seconds)}, ${clock(seconds)}`;
}

export const RETURN = "⇤"; // few fonts have the control pictures

/** Shows the control characters that a terminal would have obeyed. */
export const visible = (text) => text.replace(/[\0-\x08\x0b-\x1f]/g, (char) => (char === "\r" ? RETURN : `^${String.fromCharCode(64 + char.charCodeAt(0))}`));
