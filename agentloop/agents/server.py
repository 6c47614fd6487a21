"""Serves one episode's tools over MCP, on loopback, at a URL that cannot be guessed."""

import asyncio
import base64
import logging
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from mcp import types
from mcp.server.lowlevel import Server

from agentloop import __version__
from agentloop.agents.tools import AgentTools
from agentloop.models.secrets import secret_for_now

NAME, HOST = "agentloop", "127.0.0.1"
LARGEST_MESSAGE = 4 * 2**20
"""Bytes."""

for _library in ("mcp", "uvicorn"):  # or an agent's malformed requests would be printed over the progress bar
    logging.getLogger(_library).addHandler(logging.NullHandler())


class _WebServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Ctrl-C must stop the run, and not merely this server."""
        yield


@asynccontextmanager
async def serving(tools: AgentTools) -> AsyncIterator[str]:
    """Gives the URL, which is treated as a key. Leaving closes the port."""
    token = secrets.token_hex(24)
    path = f"/{token}/mcp"
    app = _mcp_server(tools).streamable_http_app(
        streamable_http_path=path,
        host=HOST,
        stateless_http=True,
        json_response=True,
        max_request_body_size=LARGEST_MESSAGE,
    )
    server = _WebServer(
        uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1)
    )
    with socket.create_server((HOST, 0)) as listener:
        url = f"http://{HOST}:{listener.getsockname()[1]}{path}"
        running = asyncio.create_task(server.serve([listener]))
        try:
            with secret_for_now(url), secret_for_now(token):
                yield url
        finally:
            server.should_exit = True
            await running


def _mcp_server(tools: AgentTools) -> Server[object]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        tools.listed = True
        return types.ListToolsResult(
            tools=[
                types.Tool(name=each.name, description=each.description, input_schema=each.parameters)
                for each in tools.offered
            ]
        )

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        # An agent that hangs up must not leave a turn half logged.
        result, refused = await asyncio.shield(tools.call(call.name, call.arguments or {}))
        content: list[types.ContentBlock] = [types.TextContent(text=result.text)]
        content += [
            types.ImageContent(data=base64.b64encode(png).decode(), mime_type="image/png")
            for png in result.pictures
        ]
        return types.CallToolResult(content=content, is_error=refused)

    return Server(NAME, version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
