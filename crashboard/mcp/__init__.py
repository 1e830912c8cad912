"""An MCP server for coding agents. It is a client of the REST API, and needs no database."""
