"""What the commands and the MCP server share: calling the REST API, and its answers as text."""
