title: Gemini CLI
tried: 0.72.0
start: tersewire run -- gemini
commands: [gemini, "@google/gemini-cli"]
hosts: [generativelanguage.googleapis.com, cloudcode-pa.googleapis.com, aiplatform.googleapis.com]
reads: [HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS]
agent_headers: ["user-agent: GeminiCLI"]
direct: [--version, -v, --help, -h, mcp, extensions, skills, hooks]
compaction: Set model.compressionThreshold to ${share} in ~/.gemini/settings.json.
mcp: gemini mcp add tersewire tersewire mcp
limits:
  - With --upstream, it refuses to start until you have once chosen "Use Gemini API key" in its /auth menu.
  - A Google login is untried. Its saving is shown in tokens.
  - It ignores the system's trust store, so in transparent mode it still needs NODE_EXTRA_CA_CERTS.
  - With --sandbox it runs in a container, which can't reach the proxy.
