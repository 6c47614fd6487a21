"""agentloop as a taskset for verifiers 0.4. From this folder, with both packages installed:

    PYTHONPATH=. vf-eval agentloop-verifiers -n 8 -m MODEL --no-push \\
        --client.base-url http://localhost:8000/v1 --client.api-key-var MY_KEY \\
        --env.drawer.harness.id null --env.drawer.runtime.type subprocess

verifiers pins its own `mcp`, so install agentloop there without the `agents` extra.
"""

import itertools
from functools import cache

import verifiers.v1 as vf

from agentloop import api

__all__ = ["DrawingEnv", "DrawingTaskset"]


class Settings(vf.TasksetConfig):
    scenarios: str = "unseen"
    split: str = "train"
    turns: int = 3
    reward: str = "shaped"


class Data(vf.TaskData):
    seed: int
    settings: dict


class DrawingTask(vf.Task[Data, vf.State, vf.TaskConfig]):
    pass


class DrawingTaskset(vf.Taskset[DrawingTask, Settings]):
    INFINITE = True

    def load(self):
        settings = self.config.model_dump(include={"scenarios", "split", "turns", "reward"})
        for seed in itertools.count():
            yield DrawingTask(Data(seed=seed, settings=settings), self.config.task)


class Roles(vf.EnvConfig):
    drawer: vf.AgentConfig = vf.AgentConfig()


@cache
def environment(**settings):
    return api.Env(**settings)


class DrawingEnv(vf.Env[Roles]):
    async def run(self, task, agents):
        env, total, over = environment(**task.data.settings).fork(), 0.0, False
        seen, info = await env.areset(seed=task.data.seed)
        async with agents.drawer.interaction(task) as interaction:
            while not over:
                segment = await interaction.turn(seen.messages()[-1:])  # verifiers keeps the earlier ones
                if segment.terminated:
                    break
                seen, reward, terminated, truncated, info = await env.astep(segment.last_reply or "")
                total, over = total + reward, terminated or truncated
        interaction.trace.record_reward("drawing", total, 1.0)
        interaction.trace.info.update(scenario=info["scenario"], score=info["score"])
