import { api } from "../api.js";
import { card, h, pageHead, table } from "../dom.js";
import { whole } from "../format.js";
import { checkboxes, choice } from "../schema-form.js";
import { howToUse, loadSettings, settingsCard } from "../settings-form.js";

export default async function caveman() {
  const [settings, { languages, packs }] = await Promise.all([loadSettings(), api("compression/language-packs")]);
  const custom = { defaultLanguage: (value) => choice(languages, value), enabledPacks: (value) => checkboxes(languages, value) };
  const columns = [
    ["Language", (pack) => h("code", pack.language)],
    ["Kinds of rule", (pack) => pack.categories.join(", "), "wrap"],
    ["Rules", (pack) => whole(pack.ruleCount), "number"],
  ];
  return [
    pageHead("Caveman", "Shortens prose by rules. Code, paths, numbers and negations stay exact."),
    howToUse("standard"),
    card("Settings", settings.section("cavemanConfig")),
    card("Languages", settings.section("languageConfig", custom)),
    settingsCard("Terse answers", "Adds one instruction to the system prompt of new conversations.", settings.section("cavemanOutputMode")),
    card("Rule packs", table("Rule packs", columns, packs)),
  ];
}
