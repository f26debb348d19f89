import { api } from "../api.js";
import { callTable } from "../call-table.js";
import { button, card, empty, h, live, pageHead } from "../dom.js";
import { bytes, counted } from "../format.js";
import { loadSettings } from "../settings-form.js";

const PAGE = 25;

export default async function callsPage({ query }) {
  const filter = Object.fromEntries([...query].filter(([key]) => key === "conversation"));
  const address = (more) => `?${new URLSearchParams({ ...filter, ...more })}`;
  const position = query.has("before") ? { before: query.get("before") } : {};
  const draw = ({ calls }) =>
    h(
      "div.card",
      calls.length ? callTable(calls.slice(0, PAGE)) : empty("No calls", "They appear here as your agent makes them."),
      (position.before || calls.length > PAGE) && h(
        "div.row",
        position.before && h("a", { href: address() }, "Latest calls"),
        calls.length > PAGE && h("a", { href: address({ before: calls[PAGE - 1].id }) }, "Older calls"),
      ),
    );
  const about = filter.conversation ? `Of the conversation ${filter.conversation.slice(0, 8)}.` : "Open one to see each block beside what was sent.";
  return [
    pageHead("Calls", about, filter.conversation && h("a", { href: "/dashboard/calls" }, "All calls")),
    await live(() => api(`context/calls${address({ ...position, limit: PAGE + 1 })}`), draw),
    h("div", { id: "kept" }, await whatIsKept()),
  ];
}

async function whatIsKept() {
  const [settings, kept] = await Promise.all([loadSettings(), api("context/call-texts")]);
  const status = h("span.soft", { role: "status" }, `The text of ${counted(kept.calls, "call")} is held now, in ${bytes(kept.bytes)}.`);
  const purge = async () => `Purged the text of ${counted((await api("context/call-texts", "DELETE")).deleted, "call")}.`;
  return card(
    "What is kept for this view",
    h(
      "p.soft",
      "Each call's new blocks, as they came and as they were sent, in your data folder. Text that looks like a credential " +
        `is masked, and no header is stored. A call's figures are kept for ${counted(settings.values.retention.callsDays, "day")}. `,
      "The ledger has its own copy of changed text, which it needs to keep your conversations stable; ",
      h("code", "tersewire purge"),
      " deletes that too.",
    ),
    h("div.row", button("Purge the kept text", status, purge, "danger"), status),
    settings.section("capture"),
  );
}
