import { api } from "../api.js";
import { card, h, pageHead } from "../dom.js";
import { loadSettings } from "../settings-form.js";
import { sampleCard } from "../trial.js";

export default async function omniglyph() {
  const settings = await loadSettings();
  return [
    pageHead("OmniGlyph", "Sends large results as images of dense text, which cost fewer tokens on the approved models."),
    h("p.notice", "This is experimental. A model can misread an image, and no real model has yet been given these images."),
    settings.engineUse("omniglyph", "omniglyph"),
    sampleCard("omniglyph", async () => (await api("settings/compression")).omniglyph.models[0]),
    card("Settings", settings.section("omniglyph")),
  ];
}
