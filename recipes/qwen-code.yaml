title: Qwen Code
tried: 0.24.4
start: tersewire run -- qwen
commands: [qwen, "@qwen-code/qwen-code"]
hosts:
  - dashscope.aliyuncs.com
  - dashscope-intl.aliyuncs.com
  - coding.dashscope.aliyuncs.com
  - coding-intl.dashscope.aliyuncs.com
  - api.anthropic.com
  - api.openai.com
  - openrouter.ai
reads: [HTTPS_PROXY, NO_PROXY, NODE_EXTRA_CA_CERTS]
# To a gateway in Anthropic's format it gives Claude Code's name.
agent_headers: ["user-agent: ^QwenCode/|^claude-cli/"]
mcp: qwen mcp add tersewire tersewire mcp
limits:
  - With --sandbox it runs in a container, which can't reach the proxy.
