import { api, me } from "../api.js";
import { isPause } from "../columns.js";
import { cutLinks, diffView } from "../diff.js";
import { card, empty, folded, h, link, pageHead, plainText, tag, tiles } from "../dom.js";
import { causeName, compact, counted, dollars, duration, moment, share, visible, whole, words } from "../format.js";
import { conversationLink } from "../period.js";
import { billTiles, contextCard, spendCard } from "../spend.js";
import { stepTable } from "../step-table.js";

const MAX_OPEN = 10;
const CAUSES = { aging: "aged on this call", added: "added by Tersewire", hidden_tools: "hidden tools", deferred_tools: "tools on demand", repeated: "as on the first try" };
const SOURCES = { "request-header": "by its header", "routing-override": "by its model", "active-profile": "the active combo", "auto-trigger": "by its length", default: "the default" };

export default async function callPage({ id }) {
  const call = await api(`context/calls/${id}`);
  const mode = `${call.mode}${SOURCES[call.source] ? ` (${SOURCES[call.source]})` : ""}`;
  const about = [moment(call.at), call.project, call.person !== me.principal && call.person, `${call.provider}/${call.model}`, mode].filter(Boolean).join(" · ");
  const cache = `${compact(call.cacheReadTokens)} of ${compact(call.tokensAfter)} tokens`;
  return [
    pageHead(`Call ${call.id}`, about, call.conversation && link(conversationLink(call.conversation), "Its conversation")),
    call.own && h("p.notice", "Tersewire made this call itself, to keep the provider's cache warm."),
    call.skipReason && h("p.notice", `No engine ran on this call: ${words(call.skipReason)}.`),
    (call.status >= 400 || !call.status) && h("p.notice.error", call.status ? `The provider answered ${call.status}.` : "No reply came."),
    tiles(
      ...billTiles(call),
      ["From the cache", ...(call.measured ? [share(call.cacheReadTokens, call.tokensAfter), cache] : ["–", "The reply gave no usage"])],
      ["Time added", `${whole(call.avgDurationMs)} ms`, call.retrievals > 0 && counted(call.retrievals, "retrieval")],
    ),
    h("div.columns", h("div.pile", cacheCard(call), spendCard(call)), call.context && contextCard(call.context)),
    call.blocks?.length ? await blocks(call.blocks) : noText(call),
  ];
}

function cacheCard({ cacheMiss: miss, cacheActions, ...call }) {
  const pause = isPause(call) && `It came ${duration(call.pauseSeconds)} after the last call.`;
  const lost = miss && `${compact(miss.tokens)} tokens were written again${miss.cost ? `, for ${dollars(miss.cost)}` : ""}.`;
  return (miss || cacheActions.length > 0) && card(
    miss ? `Cache miss: ${causeName(miss.cause).replace(/^(?!Tersewire)./, (first) => first.toLowerCase())}` : "The cache",
    (lost || pause) && h("p", [lost, pause].filter(Boolean).join(" ")),
    miss?.difference && plainText("The first difference", visible(miss.difference)),
    cacheActions.map((action) => h("p.soft", action)),
  );
}

async function blocks(all) {
  const [changed, unchanged] = [all.filter((block) => block.sent !== null), all.filter((block) => block.sent === null)];
  const open = async (block) => h("section.card", h("div.head", h("h2", heading(block)), saving(block)), await difference(block));
  const shut = (block) => folded([heading(block), " ", saving(block)], () => difference(block));
  const plain = (block) => folded([heading(block), " ", h("span.fine", counted(block.tokens.before, "token"))], () => [plainText("The block's text", visible(block.original)), clipping(block), stepTable(block.steps)]);
  return [
    await Promise.all(changed.slice(0, MAX_OPEN).map(open)),
    changed.length > MAX_OPEN && card("Also changed", changed.slice(MAX_OPEN).map(shut)),
    unchanged.length > 0 && card("New, and sent unchanged", unchanged.map(plain)),
    h("p.fine", "Blocks that are not shown went out as on the call before, and count in this call's saving. ", policy()),
  ];
}

async function difference(block) {
  const raw = ({ id }) => h("p.fine", "RTK saved ", link(`/dashboard/context/rtk?raw=${id}#raw`, "the raw output"), ".");
  return [
    await diffView(block.original, block.sent, block.clipped),
    block.images > 0 && h("p.fine", `${counted(block.images, "image")} went beside this text.`),
    clipping(block),
    cutLinks(block.sent),
    block.steps.flatMap((step) => step.details.rawOutputPointers ?? []).map(raw),
    stepTable(block.steps.map((step) => ({ ...step, saved: block.tokens.byEngine[step.engine] }))),
  ];
}

function saving({ tokens: { before, after } }) {
  return after > before ? tag(`${whole(after - before)} tokens more`, "warn") : tag(`${whole(before)} → ${whole(after)} tokens, ${share(before - after, before)} fewer`, "good");
}

const heading = (block) => [block.tool || block.role || "Text", " ", tag(CAUSES[block.cause] ?? block.kind), " ", h("span.subject.soft", visible(block.subject.slice(0, 160)))];
const clipping = (block) => block.clipped && h("p.fine", `Only the start of its ${whole(block.originalChars)} characters is kept for this view.`);
const policy = () => link("/dashboard/calls#kept", "What is kept, and for how long");

function noText(call) {
  if (call.textWithheld) return h("div.card", empty("Its text is private", `Only ${call.person} can read it.`));
  return h("div.card", empty("No text for this call", "It brought no new block, or its text has expired, was deleted, or was not kept. ", policy()));
}
