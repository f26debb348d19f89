import { api, me } from "../api.js";
import { dollarAxis, legend, stackedChart } from "../charts.js";
import { callColumns, isPause } from "../columns.js";
import { button, card, confirmed, empty, h, link, name, pageHead, tiles } from "../dom.js";
import { causeName, compact, counted, digitsFor, dollars, duration, moment, sum, visible, whole } from "../format.js";
import { list, serverList } from "../lists.js";
import { live } from "../live.js";
import { callsLink } from "../period.js";
import { SPEND_SERIES, billTiles, contextParts, spendCard, spendOf, spendTexts, unseenNote } from "../spend.js";

const MAX_BARS = 120;
const MARKS = { pause: "Pause of 5 min or more", miss: "Cache miss", aged: "History aged" };
const COLOURS = ["c1", "c2", "c3", "c4", "c5", "c6", "c7"];

export default async function conversationPage({ id }) {
  const route = `context/conversations/${id}`;
  const to = (filter) => callsLink({ conversation: id, ...filter });
  const about = h("span");
  const retitle = async () => {
    const { title, person, project, model, firstAt } = await api(route);
    about.textContent = [title && `“${title}”`, project, person !== me.principal && person, model, `began ${moment(firstAt)}`].filter(Boolean).join(" · ");
  };
  const [shown] = await Promise.all([live(() => api(route), (conversation) => figures(conversation, to)), retitle()]);
  const query = new URLSearchParams({ conversation: id });
  const calls = { label: "Calls", route: "context/calls", query, sort: "at", inAddress: false, columns: (rows) => callColumns(rows, query), rowsOf: (answer) => answer.calls, nothing: empty("Its calls are kept only as totals") };
  return [
    pageHead(`Conversation ${id.slice(0, 8)}`, about),
    shown,
    card("Calls", await serverList(calls)),
    me.mayWrite && removal(id, route, () => Promise.all([retitle(), shown.refresh()])),
  ];
}

function figures(conversation, to) {
  const { calls, count, bill, firstAt, lastAt } = conversation;
  const lost = bill ? spendTexts(conversation).misses : `${compact(conversation.missTokens)} tokens`;
  return [
    tiles(
      ...billTiles(conversation, to),
      ["Lost to cache misses", lost, counted(conversation.missCount, "miss", "misses"), { href: to({ miss: "any", sort: "misses" }) }],
      ["Calls", whole(count), `over ${duration(lastAt - firstAt)}`, { href: to({}) }],
    ),
    calls.length < count && h("p.fine", `The charts show its last ${counted(calls.length, "call")}.`),
    calls.length > 0 && [costChart(conversation, to), contextChart(calls, to)],
    h("div.columns", spendCard(conversation, to), missCard(calls)),
    dearest(conversation),
  ];
}

/** One bar for each call, or for each few of a long conversation, which then shows their mean. */
function barsOf(calls, amountsOf, describe, to) {
  const size = Math.ceil(calls.length / MAX_BARS);
  return [...Map.groupBy(calls, (_, index) => Math.floor(index / size))].map(([index, group]) => {
    const all = group.map(amountsOf);
    const amounts = all[0].map((_, part) => sum(all.map((each) => each[part])) / group.length);
    const [first, single] = [index * size + 1, group.length === 1];
    const marks = Object.keys(MARKS).filter((mark) => group.some({ pause: isPause, miss: (call) => call.cacheMiss, aged: (call) => call.aged }[mark]));
    const events = group.flatMap((call) => [call.own && "Tersewire's own call", isPause(call) && `After a pause of ${duration(call.pauseSeconds)}`, call.cacheMiss ? causeName(call.cacheMiss.cause) : call.aged && MARKS.aged]);
    const text = [`${single ? `Call ${first}` : `Calls ${first} to ${first + group.length - 1}, on average`}, ${moment(group[0].at)}: ${describe(amounts)}`, ...new Set(events.filter(Boolean))].join(". ");
    const href = single ? `/dashboard/calls/${group[0].id}` : to({ before: group.at(-1).id + 1 });
    return { label: String(first), amounts, marks, text, href };
  });
}

function costChart({ calls, cost }, to) {
  const series = cost ? SPEND_SERIES : [SPEND_SERIES[0], { colour: "writes", label: "Not cached" }];
  const amountsOf = cost ? spendOf : (call) => [call.cacheReadTokens, call.tokensAfter - call.cacheReadTokens];
  const bars = barsOf(calls, amountsOf, (amounts) => (cost ? dollars(sum(amounts)) : `${compact(sum(amounts))} tokens`), to);
  const title = cost ? "Cost by call" : "Input tokens by call";
  return card([title, legend(series, bars, MARKS)], stackedChart(title, series, bars, cost ? dollarAxis : compact));
}

function contextChart(allCalls, to) {
  if (!allCalls.some((call) => call.context)) return false;
  const partsOf = (call) => (call.context ? contextParts(call.context) : []);
  const totals = new Map();
  for (const [label, tokens] of allCalls.flatMap(partsOf)) totals.set(label, (totals.get(label) ?? 0) + tokens);
  const largest = [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a)).slice(0, COLOURS.length);
  const labels = [...totals.keys()].filter((label) => largest.includes(label)); // in the prompt's own order
  const series = [...labels.map((label, index) => ({ label, colour: COLOURS[index] })), { label: "The rest", colour: "own" }];
  const amountsOf = (call) => {
    const parts = new Map(partsOf(call));
    const named = labels.map((label) => parts.get(label) ?? 0);
    return [...named, sum([...parts.values()]) - sum(named)];
  };
  const describe = (amounts) => {
    const most = series.map(({ label }, index) => [label, amounts[index]]).filter(([, tokens]) => tokens).sort((a, b) => b[1] - a[1]).slice(0, 3);
    return `${compact(sum(amounts))} tokens (${most.map(([label, tokens]) => `${label} ${compact(tokens)}`).join(", ")})`;
  };
  const bars = barsOf(allCalls, amountsOf, describe, to).map((bar) => ({ ...bar, marks: [] }));
  const title = "What fills the prompt, in tokens";
  return card([title, legend(series, bars)], stackedChart(title, series, bars, compact), unseenNote(labels));
}

function missCard(calls) {
  const missed = calls.filter((call) => call.cacheMiss);
  const digits = digitsFor(Math.max(0, ...missed.map((call) => call.cacheMiss.cost)));
  const why = ({ cacheMiss: { cause, difference }, pauseSeconds }) => [causeName(cause), h("p.fine", cause === "expired" ? `The pause was ${duration(pauseSeconds)}.` : visible(difference ?? ""))];
  const columns = [
    ["Call", (call) => link(`/dashboard/calls/${call.id}`, moment(call.at)), "", (call) => call.at],
    ["Cost", ({ cacheMiss: { cost, tokens } }) => (cost ? dollars(cost, digits) : `${compact(tokens)} tokens`), "number", ({ cacheMiss }) => cacheMiss.cost || cacheMiss.tokens],
    ["Why", why, "wrap"],
  ];
  return card("Cache misses", missed.length ? list("Cache misses", columns, missed, { sort: "Cost", size: 5 }) : empty("The cache never missed"));
}

function dearest({ dearestBlocks: blocks, cost }) {
  const digits = digitsFor(Math.max(0, ...blocks.map((block) => block.cost)));
  const columns = [
    ["Block", (block) => [link(`/dashboard/calls/${block.callId}`, name(block.tool || block.source)), " ", block.subject && h("span.subject.soft", name(visible(block.subject)))], "wrap"],
    cost > 0 && ["Cost so far", (block) => dollars(block.cost, digits), "number", (block) => block.cost],
    ["Tokens", (block) => compact(block.tokens), "number", (block) => block.tokens],
    ["Sent on", (block) => counted(block.calls, "call"), "number", (block) => block.calls],
  ];
  const about = h("p.fine", "A block is paid for again on every later call, so an early large one costs the most.");
  return blocks.length > 0 && card("Dearest blocks", about, list("Blocks", columns, blocks, { sort: "Cost so far" }));
}

function removal(id, route, refresh) {
  const [status, short] = [h("span", { role: "status" }), id.slice(0, 8)];
  const purge = async () => {
    const scope = "The text kept to show this conversation's calls goes. Its figures, its cuts and all other conversations stay.";
    if (!(await confirmed(`Delete the kept text of ${short}?`, scope, "Delete"))) return null;
    const { deleted } = await api(`context/call-texts?conversation=${id}`, "DELETE");
    await refresh();
    return `Deleted the text of ${counted(deleted, "call")}.`;
  };
  const forget = async () => {
    const scope = [
      "All of its text goes: what was sent, what is kept to show its calls, and the cuts that no other conversation uses. Its figures and all other conversations stay.",
      "If it is resumed, it loses the provider's cache once, and recent Claude models may refuse its earlier thinking.",
    ];
    if (!(await confirmed(`Forget the conversation ${short}?`, scope, "Forget"))) return null;
    await api(route, "DELETE");
    await refresh();
    return "Its text is deleted.";
  };
  return card("Delete", h("div.row", button("Delete its kept text", status, purge, "danger"), button("Forget the conversation", status, forget, "danger"), status));
}
