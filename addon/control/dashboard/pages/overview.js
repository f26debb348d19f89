import { api, download, me, versioned } from "../api.js";
import { dollarAxis, legend, ranking, stackedChart } from "../charts.js";
import { conversationColumns, cost, digitsOf, saved } from "../columns.js";
import { button, card, confirmed, empty, h, link, name, pageHead, tiles, withCode } from "../dom.js";
import { COSTS, apportioned, causeName, clock, compact, counted, day, digitsFor, dollars, engineName, leverName, moment, share, sum, whole, words } from "../format.js";
import { limitCards } from "../limits.js";
import { list, table } from "../lists.js";
import { live } from "../live.js";
import { between, callsLink, periodControl, span } from "../period.js";
import { SPEND_SERIES, billTiles, partName, shownSpend, spendCard, spendOf, spendTexts, unseenNote } from "../spend.js";

const [HOUR, DAY] = [3600, 86_400];
const [MIN_BARS, MAX_BARS] = [14, 60];
const MAX_RANKS = 6;
// Why each lever can lose.
const STAKES = {
  marks: "text that is written to the cache costs more, and too little of it was read again",
  lifetime: "a longer-lived cache costs more to write, and too few pauses needed it",
  refreshes: "each refresh is paid for, and too few conversations came back in time",
};

export default async function overview({ query }) {
  const period = periodControl(query);
  const since = encodeURIComponent(query.get("since"));
  const to = (filter) => callsLink({ since: query.get("since"), ...filter });
  const load = () => Promise.all([api(`context/analytics?since=${since}`), api(`context/conversations?since=${since}&sort=cost&limit=5`)]);
  const trouble = h("div.outlet", { role: "status" });
  const csv = button("Export CSV", trouble, () => download(`context/spend.csv?since=${since}`, `tersewire-spend-${since}.csv`));
  const draw = ([report, { conversations }]) => (report.total.count ? figures(report, conversations, to, since) : [limitCards(report.limits, me.principal, new Map()), nothingYet(since), faults(report)]);
  return [pageHead("Overview", !me.admin && `The calls of ${me.principal}.`, period, csv), trouble, await live(load, draw)];
}

function figures(report, conversations, to, since) {
  const { total } = report;
  const all = link(`/dashboard/conversations?since=${since}`, "All conversations");
  return [
    faultNotice(report),
    failures(report, to),
    limitCards(report.limits, me.principal, new Map(conversations.map(({ id, title }) => [id, title]))),
    headline(report, to),
    h("div.columns.even", h("div.pile", spendCard(total, to), misses(report, to)), advice(report, to)),
    overTime(report),
    h("div.columns", context(report, to), savings(report, to)),
    conversations.length > 0 && card(["Dearest conversations", all], table("Conversations", conversationColumns(conversations), conversations)),
    budgets(report),
    h(
      "div.columns",
      Object.keys(report.byPerson).some((person) => person !== me.principal) && breakdown("Person", report.byPerson, "person", total, to),
      Object.keys(report.byProject).some(Boolean) && breakdown("Project", report.byProject, "project", total, to),
      breakdown("Model", report.byModel, "model", total, to),
      breakdown("Mode", report.byMode, "mode", total, to),
      Object.keys(report.byProvider).length > 1 && breakdown("Provider", report.byProvider, "provider", total, to),
      breakdown("Combo", report.byCompressionCombo, "combo", total, to),
    ),
    steps(report, to),
    faults(report),
    h(
      "p.fine",
      "Spend comes from the provider's own usage figures and list prices. Savings are estimates: they put the removed " +
        "tokens back, at the cache's price wherever they would have been read from it.",
    ),
  ];
}

function nothingYet(since) {
  const longer = since !== "all" && [" Earlier ones are under ", link("?since=all", "All"), "."];
  const start = ["Start an agent with ", h("code", "tersewire run -- claude"), ", or try an output in the ", link("/dashboard/playground", "playground"), "."];
  return h("div.card", empty(since === "all" ? "No calls yet" : "No calls in this period", start, longer));
}

function headline({ total, realUsage, byModel, levers }, to) {
  const { bill, atApiPrices } = total;
  const cached = realUsage.promptTokens > 0 && `${share(realUsage.cacheReadTokens, realUsage.promptTokens)} of input was cached`;
  const lost = bill ? spendTexts(total).misses : `${compact(total.missTokens)} tokens`;
  const loss = ([id, { saved: amount }]) => [`${leverName(id)} cost ${dollars(-amount, digitsFor(total.cost))} more than it saved${STAKES[id] ? `: ${STAKES[id]}` : ""}. `, link(to({ lever: id, sort: "saved", order: "asc" }), "See its calls")];
  const notes = [
    ...Object.entries(levers).filter(([, lever]) => Number(lever.saved.toFixed(digitsFor(total.cost))) < 0).map(loss),
    bill && atApiPrices && `Calls on a subscription are not in the spend. At API prices they would be ${dollars(atApiPrices.after)}; the lists give such amounts in brackets.`,
    !bill && atApiPrices && "These calls ran on a subscription, so the amounts are what they would cost by API key.",
    total.estimated > 0 && `The cost of ${counted(total.estimated, "call")} is an estimate: a count of tokens or a price was missing.`,
    Object.values(byModel).some((each) => each.measured && !each.bill && !each.atApiPrices) && ["Some calls have no known price, and are not in the spend. ", link("/dashboard/settings#prices", "Add prices")],
  ].filter(Boolean);
  return [
    tiles(
      ...billTiles(total, to),
      ["Lost to cache misses", lost, counted(total.missCount, "miss", "misses"), { href: to({ miss: "any", sort: "misses" }) }],
      ["Calls", whole(total.count), cached, { href: to({}) }],
    ),
    notes.map((note) => h("p.fine", note)),
  ];
}

function advice({ advice: items }, to) {
  const item = ({ title, step, worth: amount, filter, setting }) => {
    const status = h("span", { role: "status" });
    const hide = setting?.hiddenTools && me.mayWrite && button("Hide these tools", status, () => hideTools(setting.hiddenTools), "small");
    const worth = h("strong.worth", amount);
    return h("li", worth, h("div", h("strong", withCode(title)), h("p.fine", withCode(step), " ", link(to(filter), "See the calls")), hide && h("div.row", hide, status)));
  };
  return card("What to change", items.length ? h("ol.advice", items.map(item)) : empty("Nothing to change", "No waste stands out in this period."));
}

async function hideTools(patterns) {
  const scope = [`New conversations will not be offered ${patterns.join(", ")}. This holds for everyone who uses this proxy.`, "You can undo it in the settings."];
  if (!(await confirmed("Hide these tools?", scope, "Hide"))) return null;
  const { values, version } = await versioned("settings/compression");
  const { warnings } = await api("settings/compression", "PATCH", { hiddenTools: [...values.hiddenTools, ...patterns] }, version);
  const overridden = warnings.find((warning) => warning.startsWith("hiddenTools"));
  return overridden ? h("span.warn", overridden) : h("span.good", "Hidden from new conversations.");
}

/** The figures are kept by the hour, which in some zones is not when a day begins. */
const onTheHour = (seconds) => Math.ceil(seconds / HOUR) * HOUR;

function overTime(report) {
  const priced = Boolean(report.total.cost);
  const series = priced ? [...SPEND_SERIES, { colour: "spared", label: "Saved" }] : [{ colour: "reads", label: "Sent" }, { colour: "spared", label: "Saved" }];
  const amountsOf = (point) => (priced ? [...spendOf(point), point.bill?.saved ?? 0] : [point.tokensAfter, point.tokensSaved]);
  const edges = barEdges(report);
  const bars = edges.slice(0, -1).map((start, index) => {
    const end = edges[index + 1];
    const points = report.series.points.filter((point) => (point.start >= start || !index) && point.start < end);
    const amounts = series.map((_, part) => sum(points.map((point) => amountsOf(point)[part])));
    const format = priced ? (amount) => dollars(amount, digitsFor(report.total.cost)) : (amount) => `${compact(amount)} tokens`;
    const text = points.length ? `${format(sum(amounts.slice(0, -1)))} for ${counted(sum(points.map((point) => point.count)), "call")}, ${format(amounts.at(-1))} saved` : "no calls";
    const label = end - start <= HOUR ? clock(start) : day(start);
    return { label, amounts: amounts.map((amount) => Math.max(amount, 0)), text: `${span(start, end)}: ${text}`, href: points.length > 0 && callsLink(between(...[start, end].map(onTheHour))) };
  });
  const title = priced ? "Spend over time" : "Input tokens over time";
  return card([title, legend(series, bars)], stackedChart(title, series, bars, priced ? dollarAxis : compact));
}

/** Where the bars begin, and the last one ends. Hours are summed into the reader's own days. */
function barEdges({ from, series: { stepSeconds, points } }) {
  const now = Math.max(Date.now() / 1000, points.at(-1).start);
  const first = from ? Date.parse(from) / 1000 : Math.min(points[0].start, now - MIN_BARS * stepSeconds);
  const edges = [];
  if (stepSeconds <= HOUR && now - first > 2 * DAY) {
    const [date, days] = [new Date(first * 1000), Math.ceil((now - first) / DAY / MAX_BARS)];
    for (date.setHours(0, 0, 0, 0); !(edges.at(-1) > now); date.setDate(date.getDate() + days)) edges.push(date / 1000);
    return edges;
  }
  const seconds = stepSeconds * Math.ceil((now - first) / stepSeconds / MAX_BARS);
  for (let start = first - (first % seconds); !(edges.at(-1) > now); start += seconds) edges.push(start);
  return edges;
}

/** Each item has its `cost` and `tokens`. Money leads, where there is any, and adds up to `headline` if that is shown. */
function ranked(title, items, total, colour, nothing, headline) {
  const shown = apportioned(items.map((item) => item.cost), digitsFor(total.cost), headline);
  const measured = items.map(({ cost: amount, tokens, ...item }, index) =>
    total.cost ? { note: `${compact(tokens)} tokens`, ...item, amount, text: dollars(shown[index], digitsFor(total.cost)) } : { ...item, amount: tokens, text: `${compact(tokens)} tokens` },
  );
  const largest = measured.toSorted((a, b) => Math.abs(b.amount) - Math.abs(a.amount)).map((item) => ({ ...item, colour }));
  const most = Math.abs(largest[0]?.amount);
  const rest = largest.length > MAX_RANKS && h("details", h("summary.fine", `${largest.length - MAX_RANKS} more`), ranking(largest.slice(MAX_RANKS), most));
  return card(title, largest.length ? [ranking(largest.slice(0, MAX_RANKS), most), rest] : empty(nothing));
}

function context(report, to) {
  const items = report.context.map(({ name: context, cost, tokens }) => ({ label: partName(...context.split(/:(.*)/)), cost, tokens, href: to({ context, sort: "cost" }) }));
  const shown = ranked("What fills the prompt", items, report.total, "reads", "Not measured yet");
  shown.append(unseenNote(items.map((item) => item.label)) || "");
  return shown;
}

function misses({ cacheMisses, total }, to) {
  const item = ([miss, { count, tokens, cost }]) => ({ label: causeName(miss), cost, tokens, note: `${whole(count)}×`, href: to({ miss, sort: "misses" }) });
  return ranked("Why the cache missed", Object.entries(cacheMisses).map(item), total, "misses", "It never missed", shownSpend(total).misses);
}

function savings({ byEngine, levers, total }, to) {
  const engine = ([id, { bill, tokensSaved }]) => ({ label: engineName(id), cost: bill?.saved ?? 0, tokens: tokensSaved, href: to({ engine: id, sort: "saved" }) });
  const lever = ([id, { saved: cost, tokens, count }]) => ({ label: leverName(id), cost, tokens, note: counted(count, "call"), href: to({ lever: id, sort: "saved", order: cost < 0 ? "asc" : "desc" }) });
  const items = [...Object.entries(byEngine).map(engine), ...Object.entries(levers).filter(([, { count }]) => count).map(lever)];
  const costs = [
    { label: COSTS.rebases, cost: -total.bill?.rebaseCost, tokens: 0, note: counted(total.rebases, "time"), href: to({ spend: "rebases" }) },
    { label: COSTS.retrievals, cost: -total.bill?.retrievalCost, tokens: 0, note: counted(total.retrievals, "time"), href: to({ spend: "retrievals" }) },
  ];
  return ranked(total.cost ? "What saved money" : "What saved tokens", [...items, ...costs.filter((item) => item.cost)], total, "saved", "Nothing was changed yet");
}

function budgets({ budgets: rows = [] }) {
  const item = ({ kind, name: whose, limit, spent }) => ({
    label: whose,
    amount: Math.min(spent / limit, 1) || Number(spent >= limit),
    note: kind,
    text: `${dollars(spent, 2)} of ${dollars(limit, 2)}`,
    colour: spent >= limit ? "misses" : "reads",
    href: callsLink({ since: `${new Date().toISOString().slice(0, 7)}-01T00:00Z`, [kind]: whose }),
  });
  return rows.length > 0 && card(["Budgets this month", me.mayWrite && link("/dashboard/settings#budgets", "Change")], ranking(rows.map(item), 1));
}

function breakdown(heading, parts, filter, total, to) {
  const rows = Object.entries(parts).map(([key, part]) => ({ ...part, key }));
  const digits = digitsOf([total]);
  const columns = [
    [heading, ({ key }) => link(to({ [filter]: key }), name(key || "(none)")), "fit", (row) => row.key],
    ["Cost", (row) => cost(row, digits), "number", (row) => row.cost ?? row.atApiPrices?.after ?? 0],
    total.cost > 0 && ["Share", (row) => (row.cost === null ? "" : share(row.cost, total.cost)), "number"],
    ["Saved", (row) => saved(row, digits), "number", (row) => row.bill?.saved ?? 0],
    ["Calls", (row) => whole(row.count), "number", (row) => row.count],
  ];
  const title = `By ${heading.toLowerCase()}`;
  return rows.length > 0 && card(title, list(title, columns, rows, { sort: "Cost", size: 8 }));
}

function steps({ steps: counts, bySkipReason }, to) {
  const of = (status) => ([, own]) => own.filter((step) => step.status === status).map((step) => `${words(step.reason)} (${whole(step.count)})`).join(", ");
  const ran = (reason) => ([, own]) => whole(own.find((step) => step.status === "ran" && step.reason === reason)?.count ?? 0);
  const columns = [
    ["Engine", ([engine]) => link(to({ engine }), engine)],
    ["Saved on", ran("saved"), "number"],
    ["Nothing to save", ran("nothing_to_save"), "number"],
    ["Skipped", of("skipped"), "wrap"],
    ["Failed", (row) => h("span.bad", of("failed")(row))],
  ];
  const skipped = Object.entries(bySkipReason).map(([skipReason, count]) => link(to({ skipReason }), `${words(skipReason)} (${whole(count)})`));
  const content = h(
    "div.stack",
    counts.length > 0 && table("Steps", columns, [...Map.groupBy(counts, (step) => step.engine)]),
    skipped.length > 0 && h("p.soft.row", "Calls sent as they came:", skipped),
  );
  return counts.length + skipped.length > 0 && h("details.card", h("summary", h("strong", "What each engine did with the blocks")), content);
}

function failures({ failedCalls }, to) {
  const kinds = Object.entries(failedCalls).map(([status, count]) => `${whole(count)} with ${+status ? `HTTP ${status}` : "no reply"}`);
  return kinds.length > 0 && h("p.notice", `${counted(sum(Object.values(failedCalls)), "call")} failed: ${kinds.join(", ")}. `, link(to({ failed: true }), "See which"));
}

function faultNotice({ faults: rows }) {
  const count = sum(rows.map((fault) => fault.count));
  return count > 0 && h("p.notice", `Tersewire had ${counted(count, "fault")} in this period. `, link("#faults", "See which"));
}

function faults({ faults: rows }) {
  const columns = [
    ["Fault", (fault) => words(fault.kind), "", (fault) => fault.kind],
    ["Times", (fault) => whole(fault.count), "number", (fault) => fault.count],
    ["Last", (fault) => moment(fault.lastAt), "", (fault) => fault.lastAt],
    ["Detail", (fault) => fault.detail, "wrap"],
  ];
  const fix = h("p.fine", h("code", "tersewire doctor"), " names the fix for each.");
  return rows.length > 0 && h("div", { id: "faults" }, card("Faults", list("Faults", columns, rows, { sort: "Last" }), fix));
}
