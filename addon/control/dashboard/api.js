// Calls the routes with the token of the sign-in link. There are no cookies, so no other site can act as the user.

const STORED = "tersewire-token";

export class SignedOut extends Error {}

export const token = {
  get: () => localStorage.getItem(STORED),
  set: (value) => localStorage.setItem(STORED, value),
  clear: () => localStorage.removeItem(STORED),
};

export async function api(path, method = "GET", body = undefined) {
  const headers = { Authorization: `Bearer ${token.get()}`, ...(body && { "Content-Type": "application/json" }) };
  const response = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("Tersewire does not answer. If it has stopped, `tersewire dashboard` opens a new link.");
  });
  if (response.status === 401) {
    token.clear();
    throw new SignedOut("You are signed out. `tersewire dashboard` gives a new link.");
  }
  const answer = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.text());
  if (!response.ok) throw new Error(answer.error ?? `Tersewire answered ${response.status}.`);
  return answer;
}
