"""How the embedded model answers each kind of request."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import JsonValue

from agentloop.models.embedded import grammars
from agentloop.models.embedded.identity import YES_THRESHOLD
from agentloop.models.embedded.questions import Question, read_question, read_questions
from agentloop.models.protocol import Request, Schema

if TYPE_CHECKING:
    from agentloop.models.embedded.conversation import Conversation

YES_NO = ("Yes", "No")
DRAWING_TOKENS = 512
CRITIQUE_TOKENS = 40
ANSWER_TOKENS = 16


@dataclass(frozen=True)
class Sampling:
    temperature: float
    max_tokens: int | None

    def limit(self, usual: int) -> int:
        return usual if self.max_tokens is None else min(usual, self.max_tokens)


@dataclass(frozen=True)
class Answer:
    text: str
    sent: dict[str, JsonValue]
    finished: bool = True


def answer(request: Request, conversation: "Conversation", sampling: Sampling) -> Answer:
    message, source = (request.gist, "gist") if request.gist else (request.text, "text")
    if request.schema is not None and request.step == "pick":
        return _pick(conversation, read_question(message, request.schema, request.schema), source)
    if request.schema is not None:
        return _judge(conversation, read_questions(request.schema), request.gist)
    if request.step == "inspect":
        return _inspect(conversation, message, source, sampling)
    if request.step in ("generate", "revise"):
        limit = sampling.limit(DRAWING_TOKENS)
        drawing = conversation.write(message, grammars.DRAWING, limit, sampling.temperature)
        return Answer(drawing.text, _sent(source, "shapes", sampling.temperature, limit), drawing.finished)
    line = conversation.write(message, grammars.LINE, ANSWER_TOKENS)
    return Answer(line.text, _sent(source, "line", 0.0, ANSWER_TOKENS))


def _inspect(conversation: "Conversation", message: str, source: str, sampling: Sampling) -> Answer:
    limit = sampling.limit(CRITIQUE_TOKENS)
    critique = conversation.write(message, grammars.SENTENCES, limit, sampling.temperature)
    question = f"{message}\nDoes the picture match the task? Answer yes or no."
    [(yes, no)] = conversation.weigh([(question, YES_NO)])
    verdict = "DONE" if yes > no else "REVISE"
    sent = _sent(source, "sentences", sampling.temperature, limit)
    return Answer(f"{critique.text}{'' if critique.finished else '...'}\nVERDICT: {verdict}", sent)


def _pick(conversation: "Conversation", question: Question, source: str) -> Answer:
    return Answer(json.dumps(_written(conversation, question)), _sent(source, "options", 0.0, ANSWER_TOKENS))


def _judge(conversation: "Conversation", questions: dict[str, Question], brief: str) -> Answer:
    closed = {name: q for name, q in questions.items() if q.kind in ("yes-no", "rating")}
    odds = dict(zip(closed, conversation.weigh([_ask(q, brief) for q in closed.values()]), strict=True))
    answers = {
        name: _weighed(question, odds[name].tolist()) if name in closed else _written(conversation, question)
        for name, question in questions.items()
    }
    sent = _sent("schema", "schema", 0.0, ANSWER_TOKENS) | {"yes_threshold": YES_THRESHOLD}
    return Answer(json.dumps(answers), sent)


def _ask(question: Question, brief: str) -> tuple[str, tuple[str, ...]]:
    text = f"The brief was: {brief}\n{question.text}" if brief else question.text
    if question.kind == "yes-no":
        return f"{text}\nAnswer yes or no.", YES_NO
    scale = f"from {min(question.options)} (worst) to {max(question.options)} (best)"
    return f"{text}\nAnswer with one digit, {scale}.", question.options


def _weighed(question: Question, odds: list[float]) -> Schema:
    if question.kind == "yes-no":
        grounds = f"Read from the logits: P(yes) = {odds[0]:.3f}, and yes needs {YES_THRESHOLD}."
        return question.answered(grounds, "yes" if odds[0] >= YES_THRESHOLD else "no")
    mean = sum(int(option) * chance for option, chance in zip(question.options, odds, strict=True))
    nearest = min(question.options, key=lambda option: abs(int(option) - mean))
    return question.answered(f"Read from the logits: the expected rating is {mean:.2f}.", nearest)


def _written(conversation: "Conversation", question: Question) -> Schema:
    if question.kind == "free":
        reply = conversation.write(
            f"{question.text}\nGive a very brief answer.", grammars.LINE, ANSWER_TOKENS
        )
    else:
        message = f"{question.text}\nAnswer with one of: {', '.join(question.options)}."
        reply = conversation.write(message, grammars.one_of(question.options), DRAWING_TOKENS)
    return question.answered("The model's likeliest answer; it was asked for no reason.", reply.text)


def _sent(source: str, grammar: str, temperature: float, limit: int) -> dict[str, JsonValue]:
    return {"prompt": source, "grammar": grammar, "temperature": temperature, "max_tokens": limit}
