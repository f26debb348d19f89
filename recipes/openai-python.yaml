title: OpenAI's Python SDK
tried: 3.76.1
start: tersewire run -- python agent.py
hosts: [api.openai.com, "*.openai.azure.com", openrouter.ai]
reads: [HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE]
limits:
  - A client that is given an http_client with its own transport, or with trust_env=False, bypasses the proxy.
  - For a local server, leave base_url unset and add --upstream http://localhost:PORT.
