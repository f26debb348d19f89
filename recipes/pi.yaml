title: pi
tried: 1.11.0
start: tersewire run -- pi
commands: [pi, "@earendil-works/pi-coding-agent", "@mariozechner/pi-coding-agent"]
hosts: [api.anthropic.com, api.openai.com, chatgpt.com, generativelanguage.googleapis.com, openrouter.ai]
reads: [HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS]
# On a login it goes by the name of that provider's own agent.
agent_headers: ["user-agent: (?:^| )pi[/ ]|^claude-cli/|^GitHubCopilotChat/"]
mcp: pi mcp add tersewire -- tersewire mcp
limits:
  - It refreshes the cache by itself when it expects that to pay. After one such refresh, Tersewire sends none for a week.
  - It reads no base URL from its environment, so --upstream does not redirect it.
