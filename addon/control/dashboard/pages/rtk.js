import { api } from "../api.js";
import { diffView } from "../diff.js";
import { card, form, h, labelled, pageHead, plainText, select, tag } from "../dom.js";
import { exactText } from "../exact-text.js";
import { share, visible, whole } from "../format.js";
import { list } from "../lists.js";
import { sampleFor } from "../samples.js";
import { loadSettings } from "../settings-form.js";

export default async function rtk({ query }) {
  const [settings, catalogue] = await Promise.all([loadSettings(), api("context/rtk/filters")]);
  const inUse = settings.usualConfig("rtk") ?? settings.values.rtkConfig;
  return [
    pageHead("RTK", "Filters for the output of commands. At the intensity lossless it keeps every fact; at the others it also cuts, and says so."),
    settings.engineUse("rtk", "rtk"),
    tester(inUse.intensity),
    card("Settings", settings.section("rtkConfig")),
    filters(catalogue),
    h("div", { id: "raw" }, rawOutput(query.get("raw") ?? "")),
  ];
}

function tester(current) {
  const command = h("input", { type: "text", placeholder: "pytest -q", spellcheck: "false" });
  const intensity = select(["lossless", "minimal", "standard", "aggressive"], current);
  const text = exactText("Output", 6);
  const result = h("div.stack", { "aria-live": "polite" });
  const run = async () => {
    const test = await api("context/rtk/test", "POST", { text: text.read(), command: command.value, config: { intensity: intensity.value } });
    const { originalTokens: before, compressedTokens: after } = test;
    return [
      h("div.row", tag(`Taken for ${test.detection.type}`), tag(`${whole(before)} → ${whole(after)} tokens, ${share(before - after, before)} fewer`, "good")),
      await diffView(text.read(), test.text),
      test.rulesApplied.length > 0 && h("p.fine", `Rules: ${test.rulesApplied.join(", ")}`),
    ];
  };
  const entry = form([h("div.row", labelled("Command", command), labelled("Intensity to test", intensity)), text.element], "Test", run, result);
  const useSample = () => {
    command.value = sampleFor("rtk").command;
    text.write(sampleFor("rtk").text);
    entry.requestSubmit();
  };
  return card(["Test an output", h("button", { type: "button", onclick: useSample }, "Try a sample")], entry, result);
}

function filters({ filters: all, diagnostics }) {
  const columns = [
    ["Filter", (filter) => h("code", filter.id), "", (filter) => filter.id],
    ["What it does", (filter) => filter.description || filter.name, "wrap"],
    ["Category", (filter) => filter.category, "", (filter) => filter.category],
    ["From", (filter) => filter.source, "", (filter) => filter.source],
    ["Priority", (filter) => filter.priority, "number", (filter) => filter.priority],
  ];
  const notice = ({ level, path, message }) => h(level === "error" ? "p.notice.error" : "p.notice", [path, message].filter(Boolean).join(": "));
  return card(`Catalogue of ${all.length} filters`, diagnostics.map(notice), list("Filters", columns, all));
}

function rawOutput(value) {
  const id = h("input", { type: "text", required: true, pattern: "\\s*[0-9a-fA-F]{24}\\s*", title: "24 hexadecimal digits", spellcheck: "false", value });
  const result = h("div", { "aria-live": "polite" });
  const read = async () => plainText("The raw output", visible(await api(`context/rtk/raw-output/${id.value.trim().toLowerCase()}`)));
  const about = h("p.soft", "If you turn on “Save the raw output”, an output that RTK shortened is saved whole, with secrets masked. The call's page links to it.");
  const entry = form(labelled("Id", id), "Show", read, result);
  if (value) setTimeout(() => entry.requestSubmit());
  return card("Raw output", about, entry, result);
}
