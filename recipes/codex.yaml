title: Codex
tried: 0.177.3
start: tersewire run -- codex
commands: [codex, "@openai/codex"]
hosts: [api.openai.com, chatgpt.com]
reads: [HTTPS_PROXY, NO_PROXY, CODEX_CA_CERTIFICATE]
agent_headers: ["user-agent: ^codex", "originator: ^codex"]
mcp: codex mcp add tersewire -- tersewire mcp
limits:
  - A ChatGPT login is untried. Its saving is shown in tokens.
  - With `tersewire env`, Codex waits for the network without end while `serve` is down.
