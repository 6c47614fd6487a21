"""An agent's process, in an empty folder of its own and under the supervisor."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from agentloop.agents import supervisor
from agentloop.agents.server import HOST, NAME
from agentloop.loop.user_command import filled


@dataclass(frozen=True)
class Exit:
    status: int
    """Negative for a signal."""
    output: str

    @property
    def in_words(self) -> str:
        return f"exited with status {self.status}" if self.status >= 0 else f"died of signal {-self.status}"


class Process:
    def __init__(self, supervising: asyncio.subprocess.Process) -> None:
        self._supervising = supervising
        self.ended = asyncio.create_task(self._exit())

    async def stop(self) -> Exit:
        assert self._supervising.stdin
        self._supervising.stdin.close()
        return await asyncio.shield(self.ended)

    async def _exit(self) -> Exit:
        assert self._supervising.stdout
        said = (await self._supervising.stdout.read()).decode(errors="replace")
        if failed := await self._supervising.wait():
            return Exit(failed, said)
        status, _, output = said.partition("\n")
        return Exit(int(status), output)


@asynccontextmanager
async def started(
    command: Sequence[str], env: Mapping[str, str], prompt: str, url: str
) -> AsyncIterator[Process]:
    """Leaving ends the agent, with all that it started."""
    with TemporaryDirectory(prefix="agentloop-", ignore_cleanup_errors=True) as scratch:
        folder, config = Path(scratch, "work"), Path(scratch, "mcp.json")
        folder.mkdir()
        config.write_text(json.dumps({"mcpServers": {NAME: {"type": "http", "url": url}}}))
        values = {"prompt": prompt, "mcp_url": url, "mcp_config": str(config)}
        own = {name: filled(value, values) for name, value in env.items()}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", supervisor.__file__, scratch),
            *(filled(each, values) for each in command),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            cwd=folder,
            env=_unproxied(os.environ | own) | {"AGENTLOOP_MCP_URL": url, "PWD": str(folder)},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        agent = Process(process)
        try:
            yield agent
        finally:
            await agent.stop()


def _unproxied(env: dict[str, str]) -> dict[str, str]:
    """A proxy could not reach the server, and would be shown its token."""
    hosts = env.get("no_proxy") or env.get("NO_PROXY")
    hosts = "*" if hosts == "*" else ",".join(filter(None, [hosts, HOST]))
    return env | {"no_proxy": hosts, "NO_PROXY": hosts}
