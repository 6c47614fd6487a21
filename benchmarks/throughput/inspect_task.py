"""The loop and its judging as an Inspect AI task. It runs in Inspect's own environment, without agentloop.

It has agentloop's prompts and renderer, and does the least that the job allows: a regular expression finds
the SVG, and resvg draws it in process.
"""

import base64
import json
import re
from pathlib import Path

import resvg_py
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageUser,
    ContentImage,
    ContentText,
    GenerateConfig,
    ResponseSchema,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import collect
from jinja2 import Environment, FileSystemLoader

PROMPTS = Environment(
    loader=FileSystemLoader(Path(__file__).parents[2] / "agentloop/loop/prompts"),
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def render(reply: str) -> tuple[str, str]:
    source = re.findall(r"<svg.*</svg>", reply, re.DOTALL)[-1]
    png = resvg_py.svg_to_bytes(
        svg_string=source, width=512, height=384, background="white", dpi=96, skip_system_fonts=True
    )
    return source, f"data:image/png;base64,{base64.b64encode(png).decode()}"


async def ask(text: str, picture: str | None = None, schema: object = None) -> str:
    content = [ContentImage(image=picture), ContentText(text=text)] if picture else text
    shape = ResponseSchema(name="answers", json_schema=schema, strict=True) if schema else None
    config = GenerateConfig(response_schema=shape)
    return (await get_model().generate([ChatMessageUser(content=content)], config=config)).completion


@solver
def look_and_revise(turns: int) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        source, picture = render(await ask(state.input_text))
        first, critiques = picture, []
        for _ in range(turns):
            context = {"task": state.input_text, "source": source, "critiques": critiques, "pictured": True}
            critique = await ask(PROMPTS.get_template("inspect.jinja").render(context).strip(), picture)
            critiques.append(critique.partition("VERDICT")[0].strip())
            reply = await ask(PROMPTS.get_template("revise.jinja").render(context).strip(), picture)
            source, picture = render(reply)
        state.store.set("pictures", [first, picture])
        return state

    return solve


@scorer(metrics=[mean()])
def first_and_final(requests: dict[str, object]) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        pictures = state.store.get("pictures")
        replies = await collect(*(ask(text, each, requests[text]) for each in pictures for text in requests))
        answers = [answer for reply in replies for answer in json.loads(reply).values()]
        return Score(value=sum(answer.get("answer") == "yes" for answer in answers) / len(answers))

    return score


@task
def pelicans(job: str) -> Task:
    plan = json.loads(Path(job).read_text())
    return Task(
        dataset=[Sample(input=plan["prompt"]) for _ in range(plan["episodes"])],
        solver=look_and_revise(plan["turns"]),
        scorer=first_and_final(plan["judge_requests"]),
    )
