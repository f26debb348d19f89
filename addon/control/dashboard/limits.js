// A subscription's limits: how much of each window is used, by what, and when it will run out.

import { ranking } from "./charts.js";
import { card, h } from "./dom.js";
import { clock, counted, day, dollars, duration, sentence } from "./format.js";
import { conversationLink } from "./period.js";

const DAY = 86_400;
const MAX_RANKS = 5;
const PLANS = { claude: "Claude", codex: "Codex" };
const CAUSES = [
  ["output", "Output", "output"],
  ["fresh", "New text", "writes"],
  ["cold", "Coming back to a cold cache", "misses"],
  ["missed", "Other cache misses", "uncached"],
  ["reads", "Reading the cache", "reads"],
];

const points = (number) => `${number.toFixed(1)}%`;
const when = (seconds) => (Math.abs(seconds - Date.now() / 1000) < DAY / 2 ? clock(seconds) : `${day(seconds)}, ${clock(seconds)}`);

/** `limits` is that of the analytics. `titles` maps conversations' ids to their titles, where those are known. */
export function limitCards(limits, viewer, titles) {
  const accounts = Map.groupBy(limits, (limit) => `${limit.person} ${limit.account}`);
  const owner = ({ plan, person, account }) => {
    const hasTwo = limits.some((other) => other.person === person && other.plan === plan && other.account !== account);
    return [person !== viewer && person, hasTwo ? account : PLANS[plan]].filter(Boolean).join(" · ");
  };
  const cards = (own) => [overage(own), h("div.columns", own.map((limit) => limitCard(limit, owner(limit), titles)))];
  const isOpen = ({ person, causes }) => causes && (person === viewer || accounts.size === 1);
  const item = (limit) => ({
    label: `${owner(limit)}, ${limit.label}`,
    amount: Math.min(limit.usedPct, 100),
    note: limit.overageDollars ? `${dollars(limit.overageDollars)} of overage` : `resets ${when(limit.resetsAt)}`,
    text: `${limit.usedPct}%`,
    colour: limit.usedPct >= 100 ? "misses" : "reads",
  });
  const others = limits.filter((limit) => !isOpen(limit)).map(item);
  return [
    [...accounts.values()].filter(([first]) => isOpen(first)).map(cards),
    others.length > 0 && h("details.card", h("summary", h("strong", "The team's plans")), ranking(others, 100)),
  ];
}

function overage(limits) {
  const paid = Math.max(...limits.map((limit) => limit.overageDollars));
  const isNow = limits.some((limit) => limit.overageDollars && limit.usedPct >= 100);
  const lead = isNow ? "The plan is used up, and calls are billed at API prices" : "Some calls were billed at API prices";
  return paid > 0 && h(isNow ? "p.notice.error" : "p.notice", `${lead}: ${dollars(paid)} of paid overage so far.`);
}

function limitCard(limit, owner, titles) {
  const { label, usedPct, resetsAt, runsOutAt, causes, elsewherePct, conversations, projects } = limit;
  const outlook = usedPct >= 100 ? h("span.bad", "It is used up.") : runsOutAt && h("span.warn", `At this pace it runs out at ${when(runsOutAt)}.`);
  const parts = [...CAUSES.map(([key, text, colour]) => [text, colour, causes[key]]), ["Elsewhere, such as another machine", "own", elsewherePct]].filter(([, , pct]) => pct >= 0.05);
  const conversation = ({ id, pct, project, causes: { cold }, coldReturns, pausedSeconds }) => ({
    label: titles.get(id) || [project, id.slice(0, 8)].filter(Boolean).join(" · ") || "Single calls",
    amount: pct,
    text: points(pct),
    note: cold >= 0.5 && `${cold.toFixed(0)}% for ${coldReturns === 1 ? `a pause of ${duration(pausedSeconds)}` : counted(coldReturns, "pause")}`,
    href: id && conversationLink(id),
    colour: "reads",
  });
  const project = ({ name, pct }) => ({ label: name || "(none)", amount: pct, text: points(pct), colour: "reads" });
  const ranked = (heading, rows, item) => {
    const items = rows.filter(({ pct }) => pct >= 0.05).map(item);
    const rest = items.length > MAX_RANKS && h("details", h("summary.fine", `${items.length - MAX_RANKS} more`), ranking(items.slice(MAX_RANKS), usedPct));
    return items.length > 0 && [h("h3", heading), ranking(items.slice(0, MAX_RANKS), usedPct), rest];
  };
  return card(
    [sentence(label), h("span.fine", owner)],
    h("p.used", h("strong", `${usedPct}% used`), h("span.soft", `Resets ${when(resetsAt)}. `, outlook)),
    overTime(limit),
    parts.length > 0 && [
      h("h3", "What used it"),
      h("div.shares", { "aria-hidden": "true" }, parts.map(([, colour, pct]) => h(`i.${colour}`, { style: { flexGrow: (100 * pct) / usedPct } }))),
      h("div.ranks", parts.map(([text, colour, pct]) => h("div.line", h("span", h(`i.swatch.${colour}`), text), h("strong", points(pct))))),
    ],
    ranked("By conversation", conversations, conversation),
    projects.length > 1 && ranked("By project", projects, project),
    h("p.fine", `The provider's figure, read at ${when(limit.readAt)}. Its parts are our estimates.`),
  );
}

function svg(tagName, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tagName);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children.filter(Boolean));
  return element;
}

/** The whole window from left to right. A dashed line goes on from now to where it runs out. */
function overTime({ label, startsAt, resetsAt, runsOutAt, usedPct, points: readings }) {
  const x = (at) => Math.min(Math.max((100 * (at - startsAt)) / (resetsAt - startsAt), 0), 100);
  const y = (pct) => 100 - Math.min(pct, 100);
  const now = x(Date.now() / 1000);
  const line = `M${x(readings[0].at)} ${y(readings[0].usedPct)}${readings.map((point) => `H${x(point.at)}V${y(point.usedPct)}`).join("")}H${now}`;
  const ticks = [0, 0.5, 1].map((part) => startsAt + part * (resetsAt - startsAt));
  const ending = runsOutAt ? `, and at this pace runs out at ${when(runsOutAt)}` : "";
  return h(
    "div.chart.window",
    h("div.y", { "aria-hidden": "true" }, [0, 25, 50, 75, 100].map((pct) => h("span", `${pct}%`))),
    h(
      "div.plot",
      { role: "img", "aria-label": `The ${label} over time: it has risen to ${usedPct}% since ${when(startsAt)}${ending}.` },
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
        svg("path", { class: "area", d: `${line}V100H${x(readings[0].at)}Z` }),
        svg("path", { class: "now", d: `M${now} 0V100` }),
        svg("path", { class: "level", d: line }),
        runsOutAt && svg("path", { class: "pace", d: `M${now} ${y(usedPct)}L${x(runsOutAt)} 0` }),
      ),
    ),
    h("div.x", { "aria-hidden": "true" }, ticks.map((at) => h("span", resetsAt - startsAt > DAY ? day(at) : clock(at)))),
  );
}
