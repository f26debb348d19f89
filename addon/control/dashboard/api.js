// Calls the routes with the token of the sign-in link. There are no cookies, so no other site can act as the user.

const STORED = "tersewire-token";

export class SignedOut extends Error {}

export const token = {
  get: () => localStorage.getItem(STORED),
  set: (value) => localStorage.setItem(STORED, value),
  clear: () => localStorage.removeItem(STORED),
};

/** A refusal has the reply's `status`, and `fields`: what is wrong with each value, by its path. */
async function send(path, method, body, version) {
  const headers = { Authorization: `Bearer ${token.get()}`, ...(version && { "If-Match": version }) };
  const response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("Tersewire does not answer. If it has stopped, `tersewire dashboard` opens a new link.");
  });
  if (response.status === 401) {
    token.clear();
    throw new SignedOut("You are signed out. `tersewire dashboard` gives a new link.");
  }
  if (response.ok) return response;
  const { error, fields } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error ?? `Tersewire answered ${response.status}.`), { status: response.status, fields });
}

/** With a `version`, a change is refused if anything was saved since that version was read. */
export async function api(path, method = "GET", body = undefined, version = undefined) {
  const response = await send(path, method, body, version);
  return response.headers.get("Content-Type")?.includes("json") ? response.json() : response.text();
}

export async function versioned(path) {
  const response = await send(path, "GET");
  return { values: await response.json(), version: response.headers.get("ETag") };
}

/** A plain link can't carry the key. */
export async function download(path, name) {
  const href = URL.createObjectURL(await (await send(path, "GET")).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Who is signed in: {name, principal, admin, mayWrite}. */
export const me = {};
