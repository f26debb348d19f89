// Signs in, and shows the page that the address names.

import { SignedOut, api, me, token } from "./api.js";
import { card, confirmed, empty, fill, form, h, labelled, pageHead, problem } from "./dom.js";
import { hasEdits } from "./edit-form.js";

const PAGES = {
  "": "overview",
  "/conversations": "conversations",
  "/conversations/*": "conversation",
  "/calls": "calls",
  "/calls/*": "call",
  "/playground": "playground",
  "/settings": "settings",
  "/context/combos": "combos",
  "/compression/exclusions": "exclusions",
  "/context/rtk": "rtk",
  "/context/caveman": "caveman",
  "/context/llmlingua": "llmlingua",
  "/context/omniglyph": "omniglyph",
  "/context/ccr": "ccr",
};

const main = document.getElementById("main");
const signOut = document.getElementById("sign-out");
const path = location.pathname.replace(/^\/dashboard|\/$/g, "");
const [, list, id] = path.match(/^(\/calls|\/conversations)\/([^/]+)$/) ?? [];
const home = () => h("a", { href: "/dashboard" }, "Go to the overview");

function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return false;
  token.set(given);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

function signIn(refused) {
  const key = h("input", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  const submit = async () => {
    token.set(key.value.trim());
    await show();
    (main.querySelector("input[type=password]") ?? main).focus();
  };
  return [
    pageHead("Sign in"),
    refused && problem(new Error("That link or key is wrong, or has expired.")),
    card("With a link", h("p", "Run ", h("code", "tersewire dashboard"), ". It opens a link that signs you in for a day.")),
    card("With a key", form(labelled("A key from tersewire keys", key), "Sign in", submit)),
  ];
}

async function content() {
  const name = PAGES[id ? `${list}/*` : path];
  if (!name) return [pageHead("Not found"), h("div.card", empty("There is no such page", home()))];
  if (!token.get()) return signIn(false);
  try {
    const [page, caller] = await Promise.all([import(`./pages/${name}.js`), api("me")]);
    Object.assign(me, caller);
    signOut.textContent = me.principal === "local" ? "Sign out" : `Sign out ${me.name}`;
    return await page.default({ id, query: new URLSearchParams(location.search) });
  } catch (error) {
    if (error instanceof SignedOut) return signIn(true);
    const again = h("button", { type: "button", onclick: () => location.reload() }, "Try again");
    return [pageHead("This page can't be shown"), problem(error), h("div.row", again, path && home())];
  }
}

async function show() {
  fill(main, await content());
  main.ariaBusy = "false";
  signOut.hidden = !token.get();
  document.getElementById(location.hash.slice(1) || "top")?.scrollIntoView();
}

signOut.addEventListener("click", async () => {
  if (hasEdits() && !(await confirmed("Sign out, and discard your edits?", "What you changed on this page is not saved.", "Sign out"))) return;
  fill(main); // so that the browser does not ask again
  token.clear();
  location.reload();
});
addEventListener("hashchange", () => takeToken() && show());
for (const link of document.querySelectorAll(".side nav a")) {
  if (link.pathname === `/dashboard${list ?? path}`) link.ariaCurrent = "page";
}
document.querySelector(".side [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
takeToken();
show();
