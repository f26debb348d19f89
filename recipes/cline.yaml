title: Cline
tried: untried
start: |
  tersewire run -- cline
  For the editor extension, keep `tersewire serve` running, quit the editor, then: eval "$(tersewire env)"; code
commands: [cline]
hosts: [api.anthropic.com, api.openai.com, generativelanguage.googleapis.com, openrouter.ai]
reads: [HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS]
mcp: |
  In cline_mcp_settings.json:
  {"mcpServers": {"tersewire": {"command": "tersewire", "args": ["mcp"]}}}
limits:
  - For Cline's own account, add --host api.cline.bot.
  - Without native tool calls it sends results as user messages, where the default mode finds little to save.
  - No header is known to tell its requests, so the calls of programs that it starts are rewritten too.
