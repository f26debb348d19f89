title: aider
tried: untried
start: tersewire run -- aider
commands: [aider, aider-chat]
hosts: [api.anthropic.com, api.openai.com, generativelanguage.googleapis.com, api.deepseek.com, openrouter.ai]
reads: [HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE, REQUESTS_CA_BUNDLE]
limits:
  - It sends files and command output as user messages, not as tool results, so the default mode finds little to save.
  - Its requests carry no header of its own, so the calls of programs that it starts are rewritten too.
