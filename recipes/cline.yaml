title: Cline
tried: 3.0.76
start: |
  tersewire run -- cline
  For the editor extension, keep `tersewire serve` running, quit the editor, then: eval "$(tersewire env)"; code
commands: [cline]
hosts: [api.cline.bot, api.anthropic.com, api.openai.com, generativelanguage.googleapis.com, openrouter.ai]
reads: [HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS]
variables: {CLINE_SESSION_BACKEND_MODE: local}
mcp: |
  In cline_mcp_settings.json:
  {"mcpServers": {"tersewire": {"command": "tersewire", "args": ["mcp"]}}}
limits:
  - Its hub keeps the proxy of whoever started it, so `run` has the session work without it. A --zen task runs in the hub.
  - The command line was tried, with an Anthropic key. The editor extension and Cline's own account are untried.
  - It keeps 4,000 characters of each end of a long output. These are laid out more tightly, and no noise is dropped.
  - It reads no base URL from its environment, so --upstream does not redirect it.
  - No header is known to tell its requests, so the calls of programs that it starts are rewritten too.
