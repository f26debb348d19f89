// Made-up texts, each of the kind that one engine works on.

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const AREAS = ["basket", "checkout", "search", "account", "stock", "invoice"];

const output = (command, lines) => ({ kind: "output", command, text: `${lines.join("\n")}\n` });

const SEARCH = output(
  "grep -rn timeout src",
  AREAS.slice(0, 3).flatMap((area, n) => ["connect", "read", "write", "pool"].map((kind, m) => `src/storefront/${area}/client.py:${12 + 31 * n + 7 * m}:    ${kind}_timeout = settings.${kind}_timeout`)),
);
const TESTS = output("pytest -v", [
  `${"=".repeat(29)} test session starts ${"=".repeat(30)}`,
  "collected 49 items",
  "",
  ...times(48, (n) => `tests/test_${AREAS[n >> 3]}.py::test_case_${n} PASSED`.padEnd(73) + `[${String(2 * n + 2).padStart(3)}%]`),
  "tests/test_invoice.py::test_total FAILED".padEnd(73) + "[100%]",
  "",
  `${"=".repeat(35)} FAILURES ${"=".repeat(35)}`,
  `${"_".repeat(34)} test_total ${"_".repeat(34)}`,
  "E       assert 41.5 == 42.0",
  "",
  "tests/test_invoice.py:18: AssertionError",
  `${"=".repeat(25)} 1 failed, 48 passed in 2.31s ${"=".repeat(25)}`,
]);
const LOG = output(
  "./report --all",
  times(400, (n) => `order ${7000 + 13 * n} for ${AREAS[n % 6]} left depot ${(n * 7) % 23} with ${(n * n) % 41} parcels, and is due on day ${1 + (n % 28)}`),
);
const PROSE = {
  kind: "prose",
  command: "",
  text:
    "Hello! I was wondering if you could please take a look at the checkout page for me. Basically, the problem is that the total is " +
    "sometimes wrong when there are more than 20 items in the basket. I think that it is probably due to the fact that we round each " +
    "price in `basket.total()` before we add them up. It would be really great if you could explain what is actually going on there, " +
    "and then fix it in order to make sure that this does not happen again. Thank you very much in advance!",
};
const LONG_PROSE = {
  ...PROSE,
  text: times(
    18, // LLMLingua leaves text under 2,000 tokens alone
    (n) =>
      `The team that looks after the ${AREAS[n % 6]} service met in week ${n + 1} to talk about the slow pages that customers have been reporting. ` +
      `Most of the delay appears to come from a query which is run once for every item on the page, and which takes about ${12 + 5 * n} milliseconds each time. ` +
      "Nobody wants to add another cache before the cause is properly understood, since the last one hid a fault for several months. " +
      "The plan is therefore to measure the query under a realistic load, to compare the results with those of the previous release, " +
      "and only then to decide whether the work is worth doing before the end of the quarter.",
  ).join("\n\n"),
};

const ROWS = output("curl localhost/orders", [JSON.stringify(times(240, (n) => ({ id: 7000 + n, area: AREAS[n % 6], state: "open" })), null, 2)]);
const COLOURED = output("make deploy", times(12, (n) => `\x1b[32mdone\x1b[0m \x1b[1m${AREAS[n % 6]}\x1b[0m step ${n + 1} of 12`));
const PAGE = output("curl -s https://shop.example/notes", [
  "<!doctype html><html><head><title>Notes</title><style>p { margin: 0 }</style></head><body>",
  ...LONG_PROSE.text.split("\n\n", 6).map((text, n) => `<div class="note note-${n} wide" data-id="${n}"><h2>Week ${n + 1}</h2><p class="body">${text}</p></div>`),
  "</body></html>",
]);

/** A request in which one tool is called again and again, with these results. */
function request(name, input, results) {
  const turn = (content, n) => [
    { role: "assistant", content: [{ type: "tool_use", id: `call_${n}`, name, input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: `call_${n}`, content }] },
  ];
  return { kind: "request", command: "", text: JSON.stringify([{ role: "user", content: "Check the orders." }, ...results.flatMap(turn)], null, 1) };
}

const REPORT = LOG.text.split("\n", 30).join("\n");
const tree = (n) => `  - generic [ref=e${3 * n + 2}]:\n    - generic [ref=e${3 * n + 3}]:\n      - link "Order ${7000 + n}" [ref=e${3 * n + 4}] [cursor=pointer]:\n        - /url: /orders/${7000 + n}`;
const SAMPLES = {
  lite: COLOURED,
  rtk: TESTS,
  standard: PROSE,
  caveman: PROSE,
  ultra: LONG_PROSE,
  llmlingua: LONG_PROSE,
  omniglyph: LOG,
  aggressive: LOG,
  ccr: { ...LOG, kind: "prose" },
  headroom: ROWS,
  ionizer: ROWS,
  readable: PAGE,
  "session-dedup": request("Bash", { command: "./report" }, [REPORT, REPORT]),
  accessibility: request("mcp__playwright__browser_snapshot", {}, [["### Page state", "- Page Snapshot:", "```yaml", "- main [ref=e1]:", ...times(40, tree), "```"].join("\n")]),
};

export const sampleFor = (modeOrEngine) => SAMPLES[modeOrEngine] ?? SEARCH;
