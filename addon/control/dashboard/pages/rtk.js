import { api } from "../api.js";
import { diffView, visible } from "../diff.js";
import { card, empty, fill, form, h, labelled, pageHead, plainText, select, table, tag } from "../dom.js";
import { share, whole } from "../format.js";
import { howToUse, loadSettings } from "../settings-form.js";

export default async function rtk() {
  const [settings, catalogue] = await Promise.all([loadSettings(), api("context/rtk/filters")]);
  return [
    pageHead("RTK", "Filters for the output of commands. The default mode only regroups; the mode rtk also cuts, and says so."),
    howToUse("rtk"),
    tester(settings.values.rtkConfig.intensity),
    filters(catalogue),
    rawOutput(),
    card("Settings", settings.section("rtkConfig")),
  ];
}

function tester(current) {
  const command = h("input", { type: "text", placeholder: "pytest -q", spellcheck: "false" });
  const intensity = select(["lossless", "minimal", "standard", "aggressive"], current);
  const text = h("textarea", { rows: 6, required: true, spellcheck: "false" });
  const result = h("div.stack", { "aria-live": "polite" });
  const run = async () => {
    const test = await api("context/rtk/test", "POST", { text: text.value, command: command.value, config: { intensity: intensity.value } });
    const { originalTokens: before, compressedTokens: after } = test;
    return [
      h("div.row", tag(`Taken for ${test.detection.type}`), tag(`${whole(before)} → ${whole(after)} tokens, ${share(before - after, before)} fewer`, "good")),
      diffView(text.value, test.text),
      test.rulesApplied.length > 0 && h("p.fine", `Rules: ${test.rulesApplied.join(", ")}`),
    ];
  };
  const fields = [h("div.row", labelled("Command", command), labelled("Intensity to test", intensity)), labelled("Output", text)];
  return card("Test an output", form(fields, "Test", run, result), result);
}

function filters({ filters: all, diagnostics }) {
  const list = h("div");
  const columns = [
    ["Filter", (filter) => h("code", filter.id)],
    ["What it does", (filter) => filter.description || filter.name, "wrap"],
    ["Category", (filter) => filter.category],
    ["From", (filter) => filter.source],
    ["Priority", (filter) => filter.priority, "number"],
  ];
  const show = (wanted) => {
    const found = all.filter((filter) => Object.values(filter).join(" ").toLowerCase().includes(wanted.trim().toLowerCase()));
    fill(list, found.length ? table("Filters", columns, found) : empty("No filter matches"));
    list.firstChild.classList.add("limited");
  };
  show("");
  const search = h("input", { type: "search", placeholder: "Search", "aria-label": "Search the filters", oninput: () => show(search.value) });
  const notice = ({ level, path, message }) => h(level === "error" ? "p.notice.error" : "p.notice", [path, message].filter(Boolean).join(": "));
  return card([`Catalogue of ${all.length} filters`, search], diagnostics.map(notice), list);
}

function rawOutput() {
  const id = h("input", { type: "text", required: true, pattern: "\\s*[0-9a-fA-F]{24}\\s*", title: "24 hexadecimal digits", spellcheck: "false" });
  const result = h("div", { "aria-live": "polite" });
  const read = async () => plainText("The raw output", visible(await api(`context/rtk/raw-output/${id.value.trim().toLowerCase()}`)));
  const about = h("p.soft", "With raw output retention on, an output that RTK shortened is saved whole, with secrets redacted. Its id is shown on the call.");
  return card("Raw output", about, form(labelled("Id", id), "Show", read, result), result);
}
