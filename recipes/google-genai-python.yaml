title: Google's Python SDK (google-genai)
tried: 3.12.0
start: tersewire run -- python agent.py
hosts: [generativelanguage.googleapis.com, aiplatform.googleapis.com]
reads: [HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE]
limits:
  - The Live API and explicit caches (cachedContents) pass untouched.
