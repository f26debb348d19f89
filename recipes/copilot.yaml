title: GitHub Copilot
tried: untried
start: |
  tersewire run -- copilot
  For the editor extension, keep `tersewire serve` running, quit the editor, then: eval "$(tersewire env)"; code
commands: [copilot, "@github/copilot"]
hosts:
  - api.githubcopilot.com
  - api.individual.githubcopilot.com
  - api.business.githubcopilot.com
  - api.enterprise.githubcopilot.com
reads: [HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS]
agent_headers: ["copilot-integration-id: .", "user-agent: (?i)copilot", "x-initiator: .", "x-interaction-type: ."]
mcp: copilot mcp add tersewire -- tersewire mcp
limits:
  - The saving is shown in tokens. On a plan that counts requests, it lowers no bill.
