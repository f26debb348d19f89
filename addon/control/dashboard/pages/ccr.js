import { api, me } from "../api.js";
import { button, card, confirmed, empty, fill, form, h, labelled, link, name, pageHead, plainText } from "../dom.js";
import { bytes, counted, moment, visible, whole } from "../format.js";
import { serverList } from "../lists.js";
import { addressWith, conversationLink } from "../period.js";
import { loadSettings, settingsCard } from "../settings-form.js";
import { sampleCard } from "../trial.js";

export default async function ccr({ query }) {
  const settings = await loadSettings();
  const heading = h("span");
  const status = h("div.outlet", { role: "status" });
  const remove = (cut) => async () => {
    const { hash, conversations, deletedWithIt } = cut;
    const scope = conversations.length
      ? [
          `Its marker stands in ${counted(conversations.length, "conversation")} (${conversations.map((id) => id.slice(0, 8)).join(", ")}), whose text ${deletedWithIt ? `and ${counted(deletedWithIt, "other cut")} are` : "is"} deleted with it. The figures stay.`,
          "A conversation that is then resumed loses the provider's cache once, and recent Claude models may refuse its earlier thinking.",
        ]
      : "Only this cut goes.";
    if (!(await confirmed(`Delete the cut ${hash.slice(0, 8)}?`, scope, "Delete"))) return null;
    for (const id of conversations) await api(`context/conversations/${id}`, "DELETE");
    const { note } = await api(`context/ccr/${hash}`, "DELETE");
    if (!note) read.clear();
    await listed.refresh();
    return note ? h("p.notice", note) : h("p.good", `Deleted the cut ${hash.slice(0, 8)}${deletedWithIt ? `, and ${counted(deletedWithIt, "other cut")} with it` : ""}.`);
  };
  const columns = () => [
    ["Cut", ({ hash }) => link(`?hash=${hash}`, h("code", hash.slice(0, 8)))],
    ["What it holds", ({ subject, excerpt }) => [subject && h("p.subject", name(visible(subject))), h("p.subject.soft.excerpt", visible(excerpt))], "wrap"],
    ["From", ({ conversations: [id], expiresAt }) => (id ? link(conversationLink(id), id.slice(0, 8)) : h("span.soft", expiresAt ? `kept until ${moment(expiresAt / 1000)}` : ""))],
    ["Stored", ({ createdAt }) => moment(createdAt / 1000)],
    ["Size", (cut) => bytes(cut.bytes), "number"],
    ["Fetched", ({ retrievalCount }) => whole(retrievalCount), "number"],
    me.mayWrite && ["Actions", (cut) => button("Delete", status, remove(cut), "small.danger"), "number"],
  ];
  const nothing = empty("No cuts", "The default mode cuts nothing. The modes rtk, aggressive and ultra keep their cuts here.");
  const ondraw = ({ entries, bytes: size }) => (heading.textContent = `${counted(entries, "cut")}, ${bytes(size)}`);
  const view = new URLSearchParams([...query].filter(([key]) => key !== "hash"));
  const listed = await serverList({ label: "Cuts", route: "context/cuts", query: view, hint: "Text, command or hash", columns, rowsOf: (answer) => answer.cuts, nothing, ondraw });
  const read = reader(query.get("hash") ?? "");
  return [
    pageHead("Cuts", "When a mode cuts a text, the original is kept here, and the model gets a marker with which to fetch it back. What looks like a credential is masked on this page."),
    query.has("hash") && read,
    card(heading, listed, status),
    !query.has("hash") && read,
    settingsCard("The ccr engine", "It replaces a long message with its start and a marker.", settings.engineUse("ccr", "ccr"), settings.section("ccr")),
    sampleCard("ccr"),
    settingsCard("Limits", "These limit the memory that cuts take, and what an agent may store with the MCP tool ccr_store. A text that Tersewire cut stays on disk for as long as its conversation.", settings.section("ccrStore")),
  ];
}

function reader(chosen) {
  const hash = h("input", { type: "text", required: true, spellcheck: "false", value: chosen });
  const pattern = h("input", { type: "text", spellcheck: "false", placeholder: "error|warning" });
  const result = h("div.stack", { "aria-live": "polite" });
  const read = async () => {
    const wanted = new URLSearchParams({ offset: 0, pattern: pattern.value });
    const { content, note, nextOffset } = await api(`context/cuts/${encodeURIComponent(hash.value.trim())}?${wanted}`);
    const rest = nextOffset && ["This is the start. ", h("code", "tersewire retrieve"), " prints all of it."];
    return [content && plainText("The cut's text", visible(content)), (rest || note) && h("p.fine", rest || note)];
  };
  const entry = form(h("div.row", labelled("Hash or marker", hash), labelled("Only lines that match", pattern)), "Show", read, result);
  if (chosen) setTimeout(() => entry.requestSubmit());
  const clear = () => {
    hash.value = "";
    fill(result);
    history.replaceState(null, "", addressWith({ hash: null }));
  };
  return Object.assign(card("Read a cut", entry, result), { clear });
}
