// Charts made of plain elements, so that they follow the window's width and the theme by themselves.

import { h, link, name } from "./dom.js";
import { dollars, sum } from "./format.js";

const LINES = 4;

/**
 * Each of `series` is {label, colour}. Each bar is {label, amounts (one for each series), text, href, marks}.
 * The pointer or the arrow keys pick a bar, whose text is read out below; a click or Enter follows it.
 */
export function stackedChart(title, series, bars, format) {
  const step = roundStep(Math.max(...bars.map((bar) => sum(bar.amounts))) / LINES);
  const piece = (amount, index) => amount > 0 && h(`i.${series[index].colour}`, { style: { height: `${(100 * amount) / step / LINES}%` } });
  const readout = h("p.fine.readout", { "aria-live": "polite" });
  let picked = Math.max(bars.findLastIndex((bar) => bar.href), 0);
  const pick = (index) => {
    columns[picked].classList.remove("picked");
    picked = Math.max(0, Math.min(index, bars.length - 1));
    columns[picked].classList.add("picked");
    readout.textContent = bars[picked].text;
  };
  const column = ({ amounts, href, marks = [], text }, index) =>
    h("a", { href, tabindex: -1, "aria-label": text, onpointerenter: () => pick(index) }, amounts.map(piece), marks.map((mark) => h(`b.mark.${mark}`)));
  const columns = bars.map(column);
  const onkeydown = (event) => {
    if (event.key === "Enter") columns[picked].click();
    const target = { ArrowLeft: picked - 1, ArrowRight: picked + 1, Home: 0, End: bars.length }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    pick(target);
  };
  readout.textContent = bars[picked].text;
  const every = Math.ceil(bars.length / 6);
  const label = `${title}. The arrow keys move through the bars, and Enter opens one.`;
  return [
    h(
      "div.chart",
      h("div.y", { "aria-hidden": "true" }, Array.from({ length: LINES + 1 }, (_, line) => h("span", format(line * step, step)))),
      h("div.plot", { tabindex: 0, role: "group", "aria-label": label, onkeydown, onfocus: () => pick(picked) }, columns),
      h("div.x", { "aria-hidden": "true" }, bars.map((bar, index) => h("span", index % every === Math.floor(every / 2) && h("span", bar.label)))),
    ),
    readout,
  ];
}

export const dollarAxis = (amount, step) => dollars(amount, step >= 1 ? 0 : Math.max(2, Math.ceil(-Math.log10(step))));

/** Of the series that the bars hold. `marks` are the labels of the marks, by their kind. */
export function legend(series, bars, marks = {}) {
  const shown = series.filter((_, index) => bars.some((bar) => bar.amounts[index] > 0));
  const marked = Object.entries(marks).filter(([kind]) => bars.some((bar) => bar.marks.includes(kind)));
  return h("div.legend", shown.map(({ colour, label }) => h("span", h(`i.${colour}`), name(label))), marked.map(([kind, label]) => h("span", h(`b.mark.${kind}`), label)));
}

/** Each item is {label, amount, text, note, href, colour}. A full bar stands for `most`. */
export function ranking(items, most = Math.max(...items.map((item) => Math.abs(item.amount)))) {
  const rank = ({ label, amount, text, note, href, colour = "saved" }) =>
    h(
      "div",
      h("div.line", href ? link(href, name(label)) : name(label), h("span.soft", note), h("strong", text)),
      h("div.track", h(`i.${amount < 0 ? "misses" : colour}`, { style: { width: `${(100 * Math.abs(amount)) / (most || 1)}%` } })),
    );
  return h("div.ranks", items.toSorted((a, b) => b.amount - a.amount).map(rank));
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least || 1));
  return power * [1, 2, 3, 4, 5, 6, 8, 10].find((multiple) => multiple * power >= least);
}
