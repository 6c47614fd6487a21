"""The same job in agentloop and in Inspect AI, against one loopback server."""
