import { api } from "../api.js";
import { visible } from "../diff.js";
import { button, card, empty, form, h, labelled, pageHead, plainText, table, tiles } from "../dom.js";
import { bytes, counted, moment, whole } from "../format.js";
import { loadSettings, settingsCard } from "../settings-form.js";

const PAGE = 25;

export default async function ccr({ query }) {
  const offset = Math.max(parseInt(query.get("offset")) || 0, 0);
  const [settings, stats, list] = await Promise.all([loadSettings(), api("context/ccr/stats"), api(`context/ccr?offset=${offset}&limit=${PAGE}`)]);
  return [
    pageHead("CCR blocks", "The originals of what was cut. The model fetches one back by the hash in its marker."),
    tiles(["Blocks", whole(stats.entries), "Each lives as long as its conversation"], ["Size", bytes(stats.bytes), "In your data folder"]),
    reader(query.get("hash") ?? ""),
    card("Blocks", list.entries.length ? blocks(list) : empty("No blocks", "The default mode cuts nothing. The modes rtk, aggressive and ultra keep their cuts here.")),
    settingsCard("The ccr engine", "It replaces a long message with its start and a marker.", settings.section("ccr")),
    settingsCard("Limits", "They bind the copies in memory and the tool ccr_store, never a block that the proxy cut.", settings.section("ccrStore")),
  ];
}

function blocks({ entries, offset, hasMore }) {
  const status = h("div", { role: "status" });
  const remove = (hash) => async () => {
    const { deleted, note } = await api(`context/ccr/${hash}`, "DELETE");
    return deleted ? location.reload() : h("p.notice", note ?? "That block is gone already.");
  };
  const columns = [
    ["Hash", ({ hash }) => h("a", { href: `?offset=${offset}&hash=${hash}` }, h("code", hash))],
    ["Stored", ({ createdAt }) => moment(createdAt / 1000)],
    ["Kept until", ({ hash, expiresAt }) => (expiresAt ? [moment(expiresAt / 1000), " ", button("Delete", status, remove(hash), "small.danger")] : "its conversation expires")],
    ["Lines", ({ lines }) => whole(lines), "number"],
    ["Size", (block) => bytes(block.bytes), "number"],
    ["Fetched", ({ retrievalCount }) => counted(retrievalCount, "time"), "number"],
  ];
  return [
    table("Blocks", columns, entries.map(({ metadata }) => metadata)),
    status,
    (offset > 0 || hasMore) &&
      h("div.row", offset > 0 && h("a", { href: `?offset=${Math.max(offset - PAGE, 0)}` }, "Newer blocks"), hasMore && h("a", { href: `?offset=${offset + PAGE}` }, "Older blocks")),
  ];
}

function reader(chosen) {
  const hash = h("input", { type: "text", required: true, spellcheck: "false", value: chosen });
  const pattern = h("input", { type: "text", spellcheck: "false", placeholder: "error|warning" });
  const result = h("div.stack", { "aria-live": "polite" });
  const read = async () => {
    const wanted = new URLSearchParams({ offset: 0, pattern: pattern.value });
    const { content, note, nextOffset } = await api(`context/ccr/${encodeURIComponent(hash.value.trim())}?${wanted}`);
    const rest = nextOffset && ["This is the start. ", h("code", "tersewire retrieve"), " prints all of it."];
    return [content && plainText("The block's text", visible(content)), note && h("p.fine", rest || note)];
  };
  const entry = form(h("div.row", labelled("Hash or marker", hash), labelled("Only lines that match", pattern)), "Show", read, result);
  if (chosen) setTimeout(() => entry.requestSubmit());
  return card("Read a block", entry, result);
}
