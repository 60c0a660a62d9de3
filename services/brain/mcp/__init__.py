"""Offers the tools of the configured MCP (Model Context Protocol) servers as skills."""
