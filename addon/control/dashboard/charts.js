// Bar charts made of plain elements, so that they follow the window's width and the theme by themselves.

import { h } from "./dom.js";

const LINES = 4;

/** Each bar is {label, before, after, text}. The pointer or the arrow keys pick one, and its text is read out below. */
export function timeChart(name, bars, format) {
  const step = roundStep(Math.max(...bars.map((bar) => Math.max(bar.before, bar.after))) / LINES);
  const piece = (kind, amount) => amount > 0 && h(`i.${kind}`, { style: { height: `${(100 * amount) / step / LINES}%` } });
  const readout = h("p.fine.readout", { "aria-live": "polite" });
  let picked = bars.findLastIndex((bar) => bar.before || bar.after);
  const pick = (index) => {
    columns[picked]?.classList.remove("picked");
    picked = Math.max(0, Math.min(index, bars.length - 1));
    columns[picked].classList.add("picked");
    readout.textContent = bars[picked].text;
  };
  const columns = bars.map(({ before, after }, index) =>
    h(
      "div",
      { onpointerenter: () => pick(index) },
      piece("paid", Math.min(before, after)),
      piece("saved", before - after),
      piece("extra", after - before),
    ),
  );
  const onkeydown = (event) => {
    const target = { ArrowLeft: picked - 1, ArrowRight: picked + 1, Home: 0, End: bars.length }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    pick(target);
  };
  readout.textContent = bars[picked]?.text ?? "";
  const ticks = Array.from({ length: LINES + 1 }, (_, line) => line);
  const label = `${name}. The arrow keys move through the bars.`;
  return [
    h(
      "div.chart",
      h("div.y", { "aria-hidden": "true" }, ticks.map((line) => h("span", format(line * step, step)))),
      h("div.plot", { tabindex: 0, role: "group", "aria-label": label, onkeydown, onfocus: () => pick(picked) }, columns),
      h("div.x", { "aria-hidden": "true" }, ticks.map((line) => h("span", bars[Math.round((line * (bars.length - 1)) / LINES)].label))),
    ),
    readout,
  ];
}

export function legend(bars) {
  const item = (kind, text) => h("span", h(`i.${kind}`), text);
  const costMore = bars.some((bar) => bar.after > bar.before);
  return h("div.legend", item("paid", "With Tersewire"), item("saved", "Saved"), costMore && item("extra", "Added"));
}

/** Each item is {label, amount, text}. */
export function ranking(items) {
  const most = Math.max(...items.map((item) => Math.abs(item.amount))) || 1;
  const rank = ({ label, amount, text }) =>
    h(
      "div",
      h("div.head", h("span", label), h("span.soft", text)),
      h("div.track", h(amount < 0 ? "i.extra" : "i.saved", { style: { width: `${(100 * Math.abs(amount)) / most}%` } })),
    );
  return h("div.ranks", items.toSorted((a, b) => b.amount - a.amount).map(rank));
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least || 1));
  return power * [1, 2, 3, 4, 5, 6, 8, 10].find((multiple) => multiple * power >= least);
}
