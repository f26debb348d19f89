title: Codex
tried: 0.177.4
start: tersewire run -- codex
commands: [codex, "@openai/codex"]
hosts: [api.openai.com, chatgpt.com]
reads: [HTTPS_PROXY, NO_PROXY, CODEX_CA_CERTIFICATE]
agent_headers: ["user-agent: ^codex", "originator: ^codex"]
upstream_arguments: [-c, 'openai_base_url="${OPENAI_BASE_URL}"']
direct: [--version, -V, --help, -h, help, update, doctor, login, logout, mcp, plugin, completion, features, sandbox]
own_process_flag: --no-daemon
service_arguments: [--remote, agents, app-server, queue, remote-control]
compaction: Put `model_auto_compact_token_limit = ${tokens}` in ~/.codex/config.toml.
mcp: codex mcp add tersewire -- tersewire mcp
limits:
  - "`run` adds --no-daemon, since Codex's shared background server keeps the proxy of whoever started it."
  - With --upstream, `run` sets openai_base_url on its command line. A model_provider of your own is not redirected.
  - A ChatGPT login is untried. Its saving is shown in tokens.
  - With `tersewire env`, Codex waits for the network without end while `serve` is down.
