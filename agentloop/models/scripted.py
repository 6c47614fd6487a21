"""A stand-in for a model, for demonstrations and tests. Its rows always say "scripted"."""

from collections.abc import Callable
from dataclasses import dataclass

from agentloop.models.protocol import Reply, Request, Usage


@dataclass(frozen=True)
class ScriptedModel:
    script: Callable[[Request], str]

    async def complete(self, request: Request) -> Reply:
        return Reply(text=self.script(request), usage=Usage(calls=1), served_by="scripted")
