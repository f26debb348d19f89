// Tables, and lists that sort, search and page: in the browser for rows at hand, else on the server.

import { api } from "./api.js";
import { empty, h } from "./dom.js";
import { whole } from "./format.js";
import { live, redraw } from "./live.js";

const PAGE = 25;
const TYPING_MS = 250;
const NOTHING_MATCHES = () => empty("Nothing matches", "Try fewer words, or clear the search.");
const views = new Map(); // of the lists in the browser, by label, so that a live update keeps them

/** Each column is [heading, row => content, class, what it sorts by]. `view` is {sort, order}, which `change` takes. */
export function table(label, allColumns, rows, view, change) {
  const columns = allColumns.filter(Boolean);
  const heading = ([text, , kind = "", by]) => {
    if (!by || !change) return h(`th.${kind}`, { scope: "col" }, text);
    const key = typeof by === "string" ? by : text;
    const sorted = view.sort === key && (view.order === "asc" ? "ascending" : "descending");
    const onclick = () => change({ sort: key, order: sorted === "descending" ? "asc" : "desc", offset: 0 });
    return h(`th.${kind}`, { scope: "col", "aria-sort": sorted }, h("button", { type: "button", onclick }, text));
  };
  const line = (row) => h("tr", columns.map(([text, content, kind = ""]) => h(`td.${kind}`, { "data-heading": text }, content(row))));
  const region = { tabindex: 0, role: "region", "aria-label": label };
  return h("div.scroll", region, h("table", h("thead", h("tr", columns.map(heading))), h("tbody", rows.map(line))));
}

/** Here a column sorts by a function of the row. `sort` is the heading of the column to start with. */
export function list(label, columns, rows, { sort, size = 10 } = {}) {
  const view = views.get(label) ?? views.set(label, { sort, order: "desc", offset: 0, search: "" }).get(label);
  const content = h("div.stack");
  const shownText = (row) => h("div", columns.map((column) => column && [column[1](row), " "])).textContent.toLowerCase();
  const change = (more) => {
    Object.assign(view, more);
    const wanted = view.search.toLowerCase().split(/\s+/).filter(Boolean);
    const found = rows.filter((row) => wanted.every((word) => shownText(row).includes(word)));
    const by = columns.find((column) => column?.[0] === view.sort)?.[3];
    if (by) found.sort((a, b) => (view.order === "asc" ? 1 : -1) * (by(a) < by(b) ? -1 : by(a) > by(b) ? 1 : 0));
    if (view.offset >= found.length) view.offset = 0;
    const page = found.slice(view.offset, view.offset + size);
    redraw(content, found.length ? [table(label, columns, page, view, change), pager(view.offset, size, found.length, change)] : NOTHING_MATCHES());
  };
  change({});
  return [rows.length > size && searchBox(label, view.search, change), content];
}

/** Here a column sorts by a name that the route knows. The address holds the view, so that it can be shared. */
export async function serverList({ label, route, query, columns, rowsOf, nothing, sort, hint = "Search", inAddress = true, ondraw }) {
  const view = { sort, order: "desc", offset: 0, search: "", ...Object.fromEntries(query) };
  const asked = () => new URLSearchParams(Object.entries({ ...view, order: view.sort && view.order }).filter(([key, value]) => value || (value === "" && key === "project")));
  const place = (more) => {
    Object.assign(view, more);
    if (inAddress) history.replaceState(null, "", `?${asked()}`);
  };
  const change = (more) => {
    place(more);
    return content.refresh();
  };
  let lastId; // of what is shown: past the first page, later calls are left out, or they would push the rows along
  const draw = (answer) => {
    lastId = answer.lastId;
    ondraw?.(answer);
    const rows = rowsOf(answer);
    const total = answer.total ?? +view.offset + rows.length + (answer.hasMore ? 1 : 0); // a search may not count
    if (!rows.length) return view.search ? NOTHING_MATCHES() : nothing;
    return [table(label, columns(rows), rows, view, change), pager(+view.offset, PAGE, total, change, answer.total !== null)];
  };
  const load = async () => {
    const before = view.offset > 0 && lastId && !view.before ? `&before=${lastId + 1}` : "";
    const answer = await api(`${route}?${asked()}&limit=${PAGE}${before}`);
    if (rowsOf(answer).length || !(view.offset > 0)) return answer;
    place({ offset: Math.max(0, Math.min(view.offset - PAGE, Math.floor(((answer.total ?? 1) - 1) / PAGE) * PAGE)) }); // its last row has gone
    return load();
  };
  const content = await live(load, draw, (element) => view.offset > 0 || element.getBoundingClientRect().top < 0);
  return Object.assign(h("div.stack", searchBox(label, view.search, change, TYPING_MS, hint), content), { refresh: content.refresh });
}

function searchBox(label, value, change, wait = 0, placeholder = "Search") {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => change({ search: target.value, offset: 0 }), wait);
  };
  return h("input.search", { type: "search", placeholder, "aria-label": `Search the ${label.toLowerCase()}`, maxlength: 200, value, oninput });
}

function pager(offset, size, total, change, isCounted = true) {
  const step = (text, to) =>
    h("button.small", { type: "button", disabled: to <= -size || to >= total, onclick: () => change({ offset: Math.max(to, 0) }) }, text);
  const place = `${whole(offset + 1)} to ${whole(Math.min(offset + size, total))}${isCounted ? ` of ${whole(total)}` : ""}`;
  return total > size && h("div.row.end", h("span.fine", place), step("Previous", offset - size), step("Next", offset + size));
}
