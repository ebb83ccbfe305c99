"""An MCP server over stdio, with one tool that answers with its first argument."""

import sys

from mcp.server import MCPServer

server = MCPServer("lookup")


@server.tool()
def look_up() -> str:
    """Look the answer up."""
    return sys.argv[1]


if __name__ == "__main__":
    server.run()
