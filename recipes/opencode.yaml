title: opencode
tried: 1.19.5
start: tersewire run -- opencode
commands: [opencode, opencode-ai]
hosts: [api.anthropic.com, api.openai.com, chatgpt.com, api.githubcopilot.com, openrouter.ai, opencode.ai]
reads: [HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS]
agent_headers: ["user-agent: opencode/"]
upstream_variables: {ANTHROPIC_BASE_URL: /v1}
direct: [--version, -v, --help, -h, upgrade, uninstall, auth, completion, mcp, models, stats, export]
compaction: In opencode.json, set the model's limit.context and limit.input to ${tokens}, beside its limit.output.
compaction_margin: 20000
mcp: |
  In opencode.json:
  {"mcp": {"tersewire": {"type": "local", "command": ["tersewire", "mcp"]}}}
limits:
  - It clears old tool results by itself. What follows a cleared result is then decided anew.
  - On recent Claude models it exits if a conversation that began through Tersewire is resumed without it.
  - For a provider that is not built in, add --host NAME.
