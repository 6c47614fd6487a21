"""Calls a model through the real back end, with no retries."""

import asyncio

from agentloop import api
from agentloop.models.connect import ModelFactory
from agentloop.models.retry import CallPolicy

DRAW = api.Request("generate", "Draw.")


def calls(name, *requests, needs_limit=False, **settings):
    model = ModelFactory(CallPolicy(retries=0)).connect(
        api.ModelSpec(name=name, **settings), needs_limit=needs_limit
    )

    async def each():
        return [await model.complete(request) for request in requests or [DRAW]]

    return asyncio.run(each())
