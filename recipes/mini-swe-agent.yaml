title: mini-SWE-agent
tried: 2.4.6
start: tersewire run -- mini
commands: [mini, mini-swe-agent, mini-extra]
hosts: [api.anthropic.com, api.openai.com, generativelanguage.googleapis.com, openrouter.ai]
reads: [HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE, REQUESTS_CA_BUNDLE]
limits:
  - It keeps 5,000 characters of each end of a long output. These are laid out more tightly, and no noise is dropped.
  - Without tool calls (mini_textbased.yaml), a file that it reads again is sent again.
  - Its requests carry no header of its own, so the calls of programs that it starts are rewritten too.
