"""Where mitmproxy's events meet a conversation. Nothing outside this folder and `launch` knows of flows."""
