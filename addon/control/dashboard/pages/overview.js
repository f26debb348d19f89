import { api } from "../api.js";
import { callTable, money } from "../call-table.js";
import { legend, ranking, timeChart } from "../charts.js";
import { card, empty, h, live, pageHead, table, tiles } from "../dom.js";
import { compact, counted, dollars, engineName, moment, percent, share, whole, words } from "../format.js";

const PERIODS = { "24h": "24 hours", "7d": "7 days", "30d": "30 days", all: "All" };
const DAY = 86_400;
const MAX_BARS = 60;
const MIN_BARS = 14;

export default async function overview({ query }) {
  const since = Object.hasOwn(PERIODS, query.get("since")) ? query.get("since") : "24h";
  const link = ([key, text]) => h("a", { href: `?since=${key}`, "aria-current": key === since && "true" }, text);
  const load = async () => [await api(`context/analytics?since=${since}`), (await api("context/calls?limit=8")).calls];
  return [
    pageHead("Overview", null, h("nav.segments", { "aria-label": "Period" }, Object.entries(PERIODS).map(link))),
    await live(load, draw),
  ];
}

function draw([report, calls]) {
  const recent = card(["Recent calls", h("a", { href: "/dashboard/calls" }, "All calls")], callTable(calls));
  if (!report.totalRequests) return [faultNotice(report), nothingYet(calls), calls.length > 0 && recent, faults(report)];
  return [
    faultNotice(report),
    headline(report),
    h("div.columns.uneven", overTime(report), byEngine(report)),
    recent,
    h(
      "div.columns",
      breakdown("Model", report.byModel),
      breakdown("Mode", report.byMode),
      breakdown("Provider", report.byProvider),
      breakdown("Combo", report.byCompressionCombo),
    ),
    conversations(report),
    steps(report),
    faults(report),
    h(
      "p.fine",
      "Savings are estimates. What you paid comes from the provider's own usage figures and list prices. What you would " +
        "have paid puts the removed tokens back, at the cache's price wherever they would have been read from it.",
    ),
  ];
}

function nothingYet(calls) {
  const playground = h("a", { href: "/dashboard/playground" }, "playground");
  const advice = ["Start an agent with ", h("code", "tersewire run -- claude"), ", or try an output in the ", playground, "."];
  return h("div.card", calls.length ? empty("No calls in this period", "Pick a longer one.") : empty("No calls yet", advice));
}

function headline({ total, realUsage, latencyMs }) {
  const { bill } = total;
  const tone = (amount) => (amount < 0 ? "bad" : "good");
  const tokenNote = `${percent(total.avgSavingsPct)} of ${compact(total.tokensBefore)}`;
  const cached = realUsage.promptTokens ? `, ${share(realUsage.cacheReadTokens, realUsage.promptTokens)} cached` : "";
  const costs = bill && [
    total.retrievals > 0 && `${counted(total.retrievals, "retrieval")} (${dollars(bill.retrievalCost)})`,
    total.rebases > 0 && `${counted(total.rebases, "cache rewrite")} (${dollars(bill.rebaseCost)})`,
  ].filter(Boolean);
  const unpriced = total.unpricedTokensSaved > 0 && `${compact(total.unpricedTokensSaved)} of the tokens saved have no price.`;
  const notes = bill
    ? [costs.length > 0 && `The saving is net of ${costs.join(" and ")}.`, unpriced].filter(Boolean)
    : ["These calls have no price (a subscription, or an unknown model), so only tokens are shown."];
  return [
    tiles(
      bill && ["Saved, estimated", dollars(bill.saved), `${percent(bill.savedPct)} of the bill, ${percent(bill.inputSavedPct)} of input`, tone(bill.saved)],
      bill && ["Bill", dollars(bill.after), `${dollars(bill.before)} without Tersewire`],
      ["Input tokens saved", compact(total.tokensSaved), tokenNote + cached, bill ? "" : tone(total.tokensSaved)],
      ["Calls", whole(total.count), `${total.avgDurationMs} ms added on average`],
      !bill && latencyMs.p99 && ["Time added", `${latencyMs.p99} ms`, "at most, to 99% of calls"],
    ),
    notes.length > 0 && h("p.fine", notes.join(" ")),
  ];
}

function overTime(report) {
  const priced = Boolean(report.total.bill);
  const format = priced ? dollars : compact;
  const bars = periods(report).map(({ start, seconds, points }) => {
    const sum = (figure) => points.reduce((total, point) => total + (figure(point) ?? 0), 0);
    const before = sum((point) => (priced ? point.bill?.before : point.tokensBefore));
    const after = sum((point) => (priced ? point.bill?.after : point.tokensAfter));
    const date = new Date(start * 1000);
    const day = date.toLocaleDateString([], { month: "short", day: "numeric", timeZone: seconds < DAY ? undefined : "UTC" });
    const time = date.toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
    const when = seconds < DAY ? `${day}, ${time}` : seconds > DAY ? `${seconds / DAY} days from ${day}` : day;
    const figures = `${format(after)} with Tersewire, ${format(before)} without, ${counted(sum((point) => point.count), "call")}`;
    return { label: seconds > 3600 ? day : time, before, after, text: `${when}: ${points.length ? figures : "no calls"}` };
  });
  const name = priced ? "The bill, with and without" : "Input tokens, with and without";
  const axis = (amount, step) => (priced ? dollars(amount, step >= 1 ? 0 : Math.max(2, Math.ceil(-Math.log10(step)))) : compact(amount));
  return card([name, legend(bars)], timeChart(name, bars, axis));
}

/** Every period up to now, empty ones too, merged so that the bars stay wide enough to see. */
function periods({ from, series: { stepSeconds, points } }) {
  const now = Math.max(Date.now() / 1000, points.at(-1).start);
  const first = from ? Date.parse(from) / 1000 : Math.min(points[0].start, now - MIN_BARS * stepSeconds);
  const seconds = stepSeconds * Math.ceil((now - first) / stepSeconds / MAX_BARS);
  const found = [];
  for (let start = first - (first % seconds); start <= now; start += seconds) {
    found.push({ start, seconds, points: points.filter((point) => point.start >= start && point.start < start + seconds) });
  }
  return found;
}

function byEngine({ byEngine: engines, total }) {
  const items = Object.entries(engines).map(([id, { bill, tokensSaved }]) => ({
    label: engineName(id),
    amount: total.bill ? (bill?.saved ?? 0) : tokensSaved,
    text: `${bill ? `${dollars(bill.saved)} · ` : ""}${compact(tokensSaved)} tokens`,
  }));
  return card("Saved by engine", items.length ? ranking(items) : empty("Nothing was changed yet"));
}

const FIGURES = [
  ["Calls", ([, part]) => whole(part.count), "number"],
  ["Tokens saved", ([, part]) => compact(part.tokensSaved), "number"],
  ["Saved", ([, part]) => money(part), "number"],
  ["Of bill", ([, { bill }]) => (bill ? percent(bill.savedPct) : ""), "number"],
];

function breakdown(name, parts) {
  const [rows, title] = [Object.entries(parts).slice(0, 12), `By ${name.toLowerCase()}`];
  return rows.length > 0 && card(title, table(title, [[name, ([key]) => key], ...FIGURES], rows));
}

function conversations({ byConversation }) {
  const link = ([id]) => h("a", { href: `/dashboard/calls?conversation=${encodeURIComponent(id)}` }, id.slice(0, 8));
  const columns = [["Conversation", link], ["Last call", ([, part]) => moment(part.lastAt)], ["Model", ([, part]) => part.model]];
  const rows = Object.entries(byConversation).sort((a, b) => b[1].lastAt - a[1].lastAt).slice(0, 10);
  return rows.length > 0 && card("Latest conversations", table("Conversations", [...columns, ...FIGURES], rows));
}

function steps({ steps: counts, bySkipReason }) {
  const reasons = (items) => items.map(([reason, count]) => `${words(reason)} (${whole(count)})`).join(", ");
  const of = (status) => ([, own]) => reasons(own.filter((step) => step.status === status).map((step) => [step.reason, step.count]));
  const ran = (reason) => ([, own]) => whole(own.find((step) => step.status === "ran" && step.reason === reason)?.count ?? 0);
  const columns = [
    ["Engine", ([engine]) => engine],
    ["Saved on", ran("saved"), "number"],
    ["Nothing to save", ran("nothing_to_save"), "number"],
    ["Skipped", of("skipped"), "wrap"],
    ["Failed", (row) => h("span.bad", of("failed")(row))],
  ];
  const skipped = reasons(Object.entries(bySkipReason));
  return (counts.length > 0 || skipped) && card(
    "What each engine did with the blocks",
    counts.length > 0 && table("Steps", columns, [...Map.groupBy(counts, (step) => step.engine)]),
    skipped && h("p.soft", `Calls sent as they came: ${skipped}.`),
  );
}

function faultNotice({ faults: list }) {
  const count = list.reduce((sum, fault) => sum + fault.count, 0);
  return count > 0 && h("p.notice", `Tersewire had ${counted(count, "fault")} in this period. `, h("a", { href: "#faults" }, "See which"));
}

function faults({ faults: list }) {
  const columns = [
    ["Fault", (fault) => words(fault.kind)],
    ["Times", (fault) => whole(fault.count), "number"],
    ["Last", (fault) => moment(fault.lastAt)],
    ["Detail", (fault) => fault.detail, "wrap"],
  ];
  const advice = h("p.fine", h("code", "tersewire doctor"), " names the fix for each.");
  return list.length > 0 && h("div", { id: "faults" }, card("Faults", table("Faults", columns, list), advice));
}
