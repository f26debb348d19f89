// Sends fetch through HTTPS_PROXY on a Node that is too old for NODE_USE_ENV_PROXY.
"use strict";

const [major, minor] = process.versions.node.split(".").map(Number);
const readsProxyItself = major >= 24 || (major === 22 && minor >= 21);

if (!readsProxyItself && process.env.HTTPS_PROXY && globalThis.fetch) {
  const nodeFetch = globalThis.fetch;
  let dispatcher;
  globalThis.fetch = function fetch(resource, options) {
    if (options?.dispatcher || !goesThroughProxy(resource.url ?? String(resource))) return nodeFetch(resource, options);
    return nodeFetch(resource, { ...options, dispatcher: (dispatcher ??= tunnellingAgent()) });
  };
}

function goesThroughProxy(url) {
  const host = /^https:\/\/([^/:?#]+)/i.exec(url)?.[1].toLowerCase();
  const exempt = (process.env.NO_PROXY ?? "").toLowerCase().split(",").filter(Boolean);
  return Boolean(host) && !exempt.some((entry) => `.${host}`.endsWith(`.${entry.replace(/^[*.]+/, "")}`));
}

function tunnellingAgent() {
  // Node doesn't export its Agent class, but loading fetch's classes leaves an instance under this symbol.
  new Headers();
  const Agent = globalThis[Symbol.for("undici.globalDispatcher.1")].constructor;
  return new Agent({ connect: tunnel });
}

function tunnel({ hostname, port }, done) {
  const path = `${hostname}:${port || 443}`;
  const request = require("node:http").request(process.env.HTTPS_PROXY, { method: "CONNECT", path });
  request.once("error", done).end();
  request.once("connect", (response, socket) => {
    if (response.statusCode !== 200) {
      socket.destroy();
      return done(new Error(`The proxy answered ${response.statusCode} for ${path}`));
    }
    const servername = require("node:net").isIP(hostname) ? undefined : hostname;
    const secured = require("node:tls").connect({ socket, host: hostname, servername });
    secured.once("error", done).once("secureConnect", () => done(null, secured.off("error", done)));
  });
}
