title: The Node SDKs of Anthropic, OpenAI and Google
tried: untried
start: tersewire run -- node agent.js
commands: [node, npm, npx, pnpm, yarn, tsx]
hosts: [api.anthropic.com, api.openai.com, generativelanguage.googleapis.com]
reads: [HTTPS_PROXY, NO_PROXY, NODE_USE_ENV_PROXY, NODE_EXTRA_CA_CERTS]
node_preload: old_node.cjs
limits:
  - Before 22.21, and in 23, Node's fetch ignores HTTPS_PROXY. This recipe preloads a short script that sends it through.
    If another program starts Node, add --recipe node-sdks.
  - A client that is given its own dispatcher or agent bypasses the proxy.
