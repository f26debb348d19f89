title: Anthropic's Python SDK
tried: 2.25.0
start: tersewire run -- python agent.py
hosts: [api.anthropic.com]
reads: [HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE]
limits:
  - A client that is given an http_client with its own transport, or with trust_env=False, bypasses the proxy.
  - AnthropicBedrock signs its requests unless it has a bearer key, and signed requests pass untouched.
