"""The tools of the MCP servers in the config."""
