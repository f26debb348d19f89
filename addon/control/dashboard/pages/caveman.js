import { api } from "../api.js";
import { card, h, pageHead } from "../dom.js";
import { whole } from "../format.js";
import { list } from "../lists.js";
import { checkboxes, choice } from "../schema-form.js";
import { loadSettings, settingsCard } from "../settings-form.js";
import { sampleCard } from "../trial.js";

export default async function caveman() {
  const [settings, { languages, packs }] = await Promise.all([loadSettings(), api("compression/language-packs")]);
  const custom = { defaultLanguage: (value) => choice(languages, value), enabledPacks: (value) => checkboxes(languages, value) };
  const columns = [
    ["Language", (pack) => h("code", pack.language)],
    ["Kinds of rule", (pack) => pack.categories.join(", "), "wrap"],
    ["Rules", (pack) => whole(pack.ruleCount), "number", (pack) => pack.ruleCount],
  ];
  return [
    pageHead("Caveman", "Shortens prose by rules. Code, paths, numbers and negations stay exact."),
    settings.engineUse("caveman", "standard"),
    sampleCard("caveman"),
    card("Settings", settings.section("cavemanConfig")),
    card("Languages", settings.section("languageConfig", custom)),
    settingsCard("Terse answers", "Adds one instruction to the system prompt of new conversations.", settings.keys(["cavemanOutputMode", "outputStyles"])),
    card("Rule packs", list("Rule packs", columns, packs)),
  ];
}
