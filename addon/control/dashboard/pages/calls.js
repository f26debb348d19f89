import { api, me } from "../api.js";
import { callColumns } from "../columns.js";
import { button, card, confirmed, empty, h, link, name, pageHead } from "../dom.js";
import { COSTS, SPEND, bytes, causeName, counted, engineName, leverName, words } from "../format.js";
import { serverList } from "../lists.js";
import { addressWith, periodControl } from "../period.js";
import { partName } from "../spend.js";

const FILTERS = {
  conversation: (id) => `Conversation ${id.slice(0, 8)}`,
  before: (id) => `Up to call ${id - 1}`,
  engine: (id) => `Change: ${engineName(id)}`,
  lever: (id) => `Lever: ${leverName(id)}`,
  failed: () => "Calls that failed",
  miss: (cause) => (cause === "any" ? "With a cache miss" : causeName(cause)),
  spend: (part) => `Paid for: ${SPEND[part] ?? COSTS[part] ?? part}`,
  skipReason: (reason) => `Sent as they came: ${words(reason)}`,
  context: (part) => `In the prompt: ${partName(...part.split(/:(.*)/))}`,
  advice: (subject) => (subject.startsWith("flood:") ? `With a long output of ${subject.slice("flood:".length)}` : "Those that the advice counts"),
  ...Object.fromEntries(["Model", "Provider", "Mode", "Combo", "Person", "Project"].map((noun) => [noun.toLowerCase(), (value) => `${noun}: ${value || "(none)"}`])),
};

export default async function callsPage({ query }) {
  if (query.has("conversation") && !query.has("since")) query.set("since", "all");
  const period = periodControl(query);
  const chip = ([key, value]) =>
    Object.hasOwn(FILTERS, key) && h("a.tag.chip", { href: addressWith({ [key]: null, offset: null }), title: "Remove this filter" }, name(FILTERS[key](value)), " ✕");
  const listed = await serverList({
    label: "Calls",
    route: "context/calls",
    query,
    hint: "Model, project, person, cause or status",
    sort: "at",
    columns: (calls) => callColumns(calls, query),
    rowsOf: (answer) => answer.calls,
    nothing: empty("No calls", "None fits. Remove a filter, or choose a longer period above. Old calls are kept only as totals."),
  });
  const chips = [...query].map(chip).filter(Boolean);
  return [
    pageHead("Calls", "Open one to see what it cost, and all that Tersewire changed in it.", period),
    h("div.card", chips.length > 0 && h("div.row", chips), listed),
    h("div", { id: "kept" }, await whatIsKept()),
  ];
}

async function whatIsKept() {
  const [{ capture, retention }, kept] = await Promise.all([api("settings/compression"), api("context/call-texts")]);
  const status = h("span.soft", { role: "status" }, `The text of ${counted(kept.calls, "call")} is held now, in ${bytes(kept.bytes)}.`);
  const purge = async () => {
    const { calls } = await api("context/call-texts");
    const scope = `This deletes the text of ${counted(calls, "call")}, in every conversation of ${me.admin ? "every person" : "yours"}, whatever this list is filtered by. Their figures stay.`;
    if (!(await confirmed("Delete all the kept text?", [scope, "To delete one conversation's text, use its own page."], "Delete all"))) return status.textContent;
    return `Deleted the text of ${counted((await api("context/call-texts", "DELETE")).deleted, "call")}.`;
  };
  return card(
    ["What is kept", link("/dashboard/settings#retentionDays", "Change")],
    h(
      "p.soft",
      capture.enabled ? `Each call's new blocks are kept for ${counted(capture.hours, "hour")}, as they came and as they were sent. ` : "No new text is kept for these pages. ",
      `Text that looks like a credential is masked, and no header is stored. A call's figures are kept for ${counted(retention.callsDays, "day")}. `,
      "Tersewire also remembers the text that it sent, so that it can send the same again; ",
      h("code", "tersewire purge"),
      " deletes that too.",
    ),
    h("div.row", me.mayWrite && button("Delete all the kept text", status, purge, "danger"), status),
  );
}
