import { api } from "../api.js";
import { diffView, visible } from "../diff.js";
import { card, empty, h, pageHead, plainText, tag, tiles } from "../dom.js";
import { counted, dollars, moment, percent, share, whole, words } from "../format.js";
import { stepTable } from "../step-table.js";

export default async function callPage({ id }) {
  const call = await api(`context/calls/${id}`);
  const { bill } = call;
  const about = [moment(call.at), `${call.provider}/${call.model}`, `${call.comboId || call.mode} (${call.source})`].join(" · ");
  const siblings = `/dashboard/calls?conversation=${encodeURIComponent(call.conversation)}`;
  const cache = `${whole(call.cacheReadTokens)} read, ${whole(call.cacheWriteTokens)} written`;
  return [
    pageHead(`Call ${call.id}`, about, call.conversation && h("a", { href: siblings }, "Calls of this conversation")),
    call.skipReason && h("p.notice", `This call was skipped: ${words(call.skipReason)}.`),
    (call.status >= 400 || !call.status) && h("p.notice.error", call.status ? `The provider answered ${call.status}.` : "No reply came."),
    tiles(
      bill && ["Saved, estimated", dollars(bill.saved), `${dollars(bill.after)} paid, ${dollars(bill.before)} without`, bill.saved < 0 ? "bad" : "good"],
      ["Input tokens saved", whole(call.tokensSaved), `${percent(call.avgSavingsPct)} of ${whole(call.tokensBefore)}`],
      ["From the cache", ...(call.measured ? [share(call.cacheReadTokens, call.tokensAfter), cache] : ["–", "The reply gave no usage"])],
      ["Time added", `${call.avgDurationMs} ms`, call.retrievals > 0 && counted(call.retrievals, "retrieval")],
    ),
    call.blocks ? blocks(call.blocks) : noText(),
  ];
}

function blocks(list) {
  const [changed, unchanged] = [list.filter((block) => block.sent !== null), list.filter((block) => block.sent === null)];
  return [
    changed.map(changedBlock),
    unchanged.length > 0 && card("Sent unchanged", unchanged.map(unchangedBlock)),
    h("p.fine", "These are the blocks that were new on this call. Older ones went out as they did the first time, and count in its saving. ", policy()),
  ];
}

function changedBlock(block) {
  const { before, after, byEngine } = block.tokens;
  const saving = tag(`${whole(before)} → ${whole(after)} tokens, ${share(before - after, before)} fewer`, "good");
  return h(
    "section.card",
    h("div.head", h("h2", heading(block)), saving),
    diffView(block.original, block.sent),
    block.images > 0 && h("p.fine", `${counted(block.images, "image")} went beside this text.`),
    clipping(block),
    block.steps.flatMap((step) => step.details.rawOutputPointers ?? []).map(({ id }) => h("p.fine", "RTK saved the raw output as ", h("code", id), ".")),
    stepTable(block.steps.map((step) => ({ ...step, saved: byEngine[step.engine] }))),
  );
}

function unchangedBlock(block) {
  const summary = h("summary", heading(block), " ", h("span.fine", counted(block.tokens.before, "token")));
  return h("details", summary, h("div.stack", plainText("The block's text", visible(block.original)), clipping(block), stepTable(block.steps)));
}

const heading = (block) => [block.tool || block.role, " ", tag(block.kind), " ", h("span.subject.soft", visible(block.subject.slice(0, 160)))];
const clipping = (block) => block.clipped && h("p.fine", `Only the start of its ${whole(block.originalChars)} characters is kept for this view.`);
const policy = () => h("a", { href: "/dashboard/calls#kept" }, "What is kept, and for how long");

function noText() {
  const reasons = "It brought no new block, or its text has expired, was purged, or was not kept. ";
  return h("div.card", empty("No text for this call", reasons, policy()));
}
