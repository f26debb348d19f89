import { api } from "../api.js";
import { card, h, pageHead, tag, withCode } from "../dom.js";
import { bytes } from "../format.js";
import { table } from "../lists.js";
import { live } from "../live.js";
import { loadSettings, settingsCard } from "../settings-form.js";
import { sampleCard } from "../trial.js";

const TONES = { ready: "good", failed: "bad" };

export default async function llmlingua() {
  const settings = await loadSettings();
  return [
    pageHead("LLMLingua", "A small model on this machine prunes the words of long prose. Code, numbers and negations stay."),
    settings.engineUse("llmlingua", "llmlingua"),
    sampleCard("llmlingua"),
    card("Models", await live(() => api("compression/models"), models)),
    card("Settings", settings.section("llmlingua")),
    settingsCard("In the mode ultra", "That mode prunes by a word list unless you choose the model here.", settings.keys(["ultraEngine", "ultraSlmPrewarm"])),
  ];
}

function models({ current, models: known }) {
  const all = known.some(({ name }) => name === current.name) ? known : [current, ...known];
  const columns = [
    ["Model", ({ name }) => [h("code", name), " ", name === current.name && tag("chosen")]],
    ["State", ({ state }) => tag(state, TONES[state])],
    ["What to do", ({ advice }) => withCode(advice), "wrap"],
    ["Size", ({ size }) => (size ? bytes(size) : ""), "number"],
  ];
  return table("Models", columns, all);
}
