// A text area that keeps carriage returns. A browser would turn each into a line end, and the result would differ.

import { h } from "./dom.js";
import { RETURN } from "./format.js";

export function exactText(label, rows) {
  const write = (text) => (area.value = text.replaceAll("\r", RETURN));
  const onpaste = (event) => {
    const text = event.clipboardData.getData("text/plain");
    if (!text.includes("\r")) return;
    event.preventDefault();
    area.setRangeText(text.replaceAll("\r", RETURN), area.selectionStart, area.selectionEnd, "end");
  };
  const area = h("textarea", { rows, required: true, spellcheck: "false", placeholder: "Paste here", onpaste });
  const onchange = async () => picker.files[0] && write(await picker.files[0].text());
  const picker = h("input", { type: "file", "aria-label": "Open a file", onchange });
  const element = [h("label.above", label, area), h("div.row", picker, h("span.fine", `${RETURN} stands for a carriage return.`))];
  return { element, write, read: () => area.value.replaceAll(RETURN, "\r") };
}
