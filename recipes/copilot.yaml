title: GitHub Copilot
tried: 1.0.102
start: |
  tersewire run -- copilot
  For the editor extension, keep `tersewire serve` running, quit the editor, then: eval "$(tersewire env)"; code
commands: [copilot, "@github/copilot"]
hosts:
  - api.githubcopilot.com
  - api.individual.githubcopilot.com
  - api.business.githubcopilot.com
  - api.enterprise.githubcopilot.com
  - api.anthropic.com
  - api.openai.com
reads: [HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS]
agent_headers: ["copilot-integration-id: .", "user-agent: (?i)copilot", "x-initiator: .", "x-interaction-type: ."]
mcp: copilot mcp add tersewire -- tersewire mcp
limits:
  - The command line was tried with one's own key (COPILOT_PROVIDER_BASE_URL). A GitHub login and the editor are untried.
  - With --upstream it works as with one's own key, so name a model in COPILOT_MODEL.
  - With a GitHub login, the saving is shown in tokens. On a plan that counts requests, it lowers no bill.
