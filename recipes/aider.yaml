title: aider
tried: 0.86.2
start: tersewire run -- aider
commands: [aider, aider-chat]
hosts: [api.anthropic.com, api.openai.com, generativelanguage.googleapis.com, api.deepseek.com, openrouter.ai]
reads: [HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE, REQUESTS_CA_BUNDLE]
own_refreshes: [--cache-keepalive-pings, AIDER_CACHE_KEEPALIVE_PINGS]
limits:
  - The output of the commands that it runs is shortened. Files, which are most of what it sends, stay as they are.
  - With --cache-keepalive-pings it gets no refreshes from Tersewire. If that is set in a file, they end at its first ping.
  - Its requests carry no header of its own, so the calls of programs that it starts are rewritten too.
