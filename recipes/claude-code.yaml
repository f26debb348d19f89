title: Claude Code
tried: 2.1.358
start: tersewire run -- claude
commands: [claude, "@anthropic-ai/claude-code"]
hosts: [api.anthropic.com]
reads: [HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS]
agent_headers: ["user-agent: ^claude-(cli|code)/", "x-claude-code-session-id: ."]
direct: [--version, -v, --help, -h, update, upgrade, install, doctor, auth, setup-token, mcp, plugin, plugins, logs, stop]
compaction: In Claude Code, type `/autocompact ${tokens}`, or set autoCompactWindow to that.
compaction_margin: 33000
mcp: claude mcp add tersewire -- tersewire mcp
limits:
  - A background session uses the proxy of the session that started Claude Code's service, or none if that had none.
  - A subscription login is untried against the real service. Its saving is shown in tokens.
  - Recent models tie their thinking to the history as it was sent. Resume a conversation through Tersewire if it
    began there; without it, Claude Code drops the thinking and the cache is written anew.
  - With --upstream, versions before 2.1.358 send the schema of every MCP tool, unless you set ENABLE_TOOL_SEARCH=true.
  - On Bedrock, only a bearer key (AWS_BEARER_TOKEN_BEDROCK) is compressed. Signed requests pass untouched.
  - An HTTPS_PROXY under `env` in Claude Code's own settings wins over ours. Move it to the shell, and it is chained to.
