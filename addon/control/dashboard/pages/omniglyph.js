import { card, h, pageHead } from "../dom.js";
import { howToUse, loadSettings } from "../settings-form.js";

export default async function omniglyph() {
  const settings = await loadSettings();
  return [
    pageHead("OmniGlyph", "Sends large results as images of dense text, which cost fewer tokens on the approved models."),
    h("p.notice", "This is experimental. A model can misread an image, and these pages have not been tried on a live one."),
    howToUse("omniglyph"),
    card("Settings", settings.section("omniglyph")),
  ];
}
