"""agentloop as an environment for TRL's GRPOTrainer: python agentloop_trl.py MODEL

NOT RUN with a trainer. It follows TRL 1.21's `environment_factory`, and only the class has been tested.
MODEL must take pictures and call tools.
"""

import io
import sys

from PIL import Image

from agentloop import api

TASKS = api.Env("unseen", split="train", reward="shaped")
SYSTEM = "Call `draw` to see each drawing. The last one that renders is your answer."


class Easel:
    """TRL offers each public method as a tool, apart from `reset` and `get_reward`."""

    def reset(self, seed: int, **_row) -> list[dict]:
        """The rollouts of a group share a row, and so a task."""
        self._env, self._reward, self._over = TASKS.fork(), 0.0, False
        return content_of(self._env.reset(seed=seed)[0])

    async def draw(self, source: str) -> list[dict]:
        """Render a drawing, and look at it.

        Args:
            source: The complete drawing.
        """
        if not self._over:
            seen, reward, terminated, truncated, _ = await self._env.astep(source)
            self._reward, self._over = self._reward + reward, terminated or truncated
        return [{"type": "text", "text": "That is all. Stop here."}] if self._over else content_of(seen)

    def get_reward(self) -> float:
        return self._reward


def content_of(seen: api.Observation) -> list[dict]:
    pictures = [{"type": "image", "image": Image.open(io.BytesIO(png))} for png in seen.pictures]
    return [*pictures, {"type": "text", "text": seen.text}]


if __name__ == "__main__":
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    prompt = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": ""}]  # `reset` adds the task
    GRPOTrainer(
        model=sys.argv[1],
        args=GRPOConfig(output_dir="trained", max_completion_length=8192),
        train_dataset=Dataset.from_list([{"prompt": prompt, "seed": seed} for seed in range(10_000)]),
        environment_factory=Easel,
    ).train()
