"""The parts of the embedded back end that need neither torch nor the weights."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from typing import Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field

from agentloop.errors import AgentloopError, InputError
from agentloop.models.embedded import grammars, steps, weights
from agentloop.models.embedded.model import EmbeddedModel
from agentloop.models.embedded.questions import Question, read_questions
from agentloop.models.embedded.stopping import Stop
from agentloop.models.protocol import CallError, Request

STRING = {"type": "string"}


def asked(description, **properties):
    return {"type": "object", "description": description, "properties": properties}


def test_importing_the_model_loads_no_heavy_library():
    code = "import sys, agentloop.models.embedded.model; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "transformers", "llguidance", "huggingface_hub", "numpy"} & set(loaded.split())


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"needs torch.*pip install '\.\[local\]'"):
        asyncio.run(EmbeddedModel().complete(Request("generate", "Generate an SVG of a red circle.")))


def test_a_download_is_announced_and_its_failure_is_one_line(monkeypatch, capsys):
    def fail(repository, name):
        raise OSError("No space left on device.\nMore detail.")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    with pytest.raises(AgentloopError, match=r"^could not download .*: No space left on device; .*again$"):
        weights.download(Stop())
    assert "2.0 GB" in capsys.readouterr().err


def test_a_cancelled_call_does_not_wait_for_its_download(monkeypatch):
    stop, released = Stop(), threading.Event()

    def stall(repository, name):
        stop.set()
        released.wait()
        return name

    monkeypatch.setattr("huggingface_hub.hf_hub_download", stall)
    try:
        with pytest.raises(CancelledError):
            weights.download(stop)
    finally:
        released.set()


def test_each_property_of_a_schema_becomes_a_question_of_its_kind():
    schema = {
        "properties": {
            "beak": asked("Is there a beak?", evidence=STRING, answer={"enum": ["yes", "no", "unclear"]}),
            "bird": asked("Which bird?", evidence=STRING, answer=STRING),
            "side": asked("Facing?", evidence=STRING, answer={"enum": ["left", "right"]}),
            "intent": asked("How clear?", reason=STRING, rating={"enum": [1, 2, 3]}),
        }
    }
    assert read_questions(schema) == {
        "beak": Question("Is there a beak?", "yes-no", "evidence", "answer", ("yes", "no", "unclear")),
        "bird": Question("Which bird?", "free", "evidence", "answer"),
        "side": Question("Facing?", "choice", "evidence", "answer", ("left", "right")),
        "intent": Question("How clear?", "rating", "reason", "rating", ("1", "2", "3")),
    }


def test_a_schema_written_by_pydantic_is_read_through_its_references():
    class Verdict(BaseModel):
        evidence: str
        answer: Literal["yes", "no", "unclear"]

    class Verdicts(BaseModel):
        beak: Verdict = Field(description="Is there a beak?")

    question = read_questions(Verdicts.model_json_schema())["beak"]
    assert (question.text, question.kind) == ("Is there a beak?", "yes-no")


@pytest.mark.parametrize(
    ("node", "reason"),
    [
        (asked("", evidence=STRING, answer=STRING), "no description"),
        (asked("Why?", answer=STRING), "expected grounds and an answer"),
        (asked("Why?", answer={"enum": ["yes", "no"]}, evidence=STRING), "must be a free string"),
        (asked("Why?", evidence=STRING, answer={"type": "array"}), "not a string"),
        ({"$ref": "#/$defs/Absent"}, "not defined"),
    ],
)
def test_a_schema_of_another_form_is_a_bad_request(node, reason):
    with pytest.raises(CallError, match=reason) as caught:
        read_questions({"properties": {"item": node}})
    assert not caught.value.transient


@pytest.mark.parametrize(("chance", "expected"), [(0.74, "no"), (0.75, "yes")])
def test_a_yes_needs_the_threshold_and_its_evidence_gives_the_probability(chance, expected):
    class Leaning:
        def weigh(self, asks):
            return [np.array([chance, 1 - chance]) for _ in asks]

    schema = {"properties": {"beak": asked("A beak?", evidence=STRING, answer={"enum": ["yes", "no"]})}}
    reply = steps.answer(Request("judge", "", schema=schema), Leaning(), steps.Sampling(0.0, None)).text
    assert f'"answer": "{expected}"' in reply
    assert f"P(yes) = {chance:.3f}" in reply


def test_a_rating_is_asked_with_the_brief_and_the_scale_and_is_the_rounded_mean():
    messages = []

    class Torn:
        def weigh(self, asks):
            messages.extend(message for message, _ in asks)
            return [np.array([0.5, 0.1, 0.4])]

    schema = {"properties": {"intent": asked("How good?", reason=STRING, rating={"enum": [1, 2, 3]})}}
    request = Request("judge", "", schema=schema, gist="A red circle.")
    assert '"rating": 2' in steps.answer(request, Torn(), steps.Sampling(0.0, None)).text
    assert all(part in messages[0] for part in ("A red circle.", "How good?", "1 (worst) to 3 (best)"))


@pytest.mark.parametrize(
    "grammar",
    [grammars.DRAWING, grammars.SENTENCES, grammars.LINE, grammars.one_of(["1", "10", 'a "b"'])],
    ids=["drawing", "sentences", "line", "one-of"],
)
def test_the_grammars_compile(grammar):
    llguidance = pytest.importorskip("llguidance")
    assert llguidance.LLMatcher.validate_grammar(grammar) == ""
