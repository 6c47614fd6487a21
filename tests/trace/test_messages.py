"""A log holds each message once, and gives whole conversations back."""

import random

import pytest

from agentloop.models.protocol import Reply, ToolCall
from agentloop.trace.episode import EpisodeLog
from agentloop.trace.events import LoggedMessage, ReplyEvent, RequestEvent
from agentloop.trace.messages import LOST

ABOUT = {"arm": "chat", "turn": 1, "step": "revise"}


def request(messages):
    return RequestEvent(**ABOUT, text=messages[-1].text, pictures=messages[-1].pictures, messages=messages)


def conversations(log):
    return [list(each.conversation) for each in log.logged if each.type == "request"]


def user(text, **rest):
    return LoggedMessage(role="user", text=text, **rest)


@pytest.mark.parametrize("seed", range(5))
def test_conversations_that_grow_branch_and_forget_are_read_back_whole(tmp_path, seed):
    chance, log, sent = random.Random(seed), EpisodeLog(tmp_path), []
    histories = [[LoggedMessage(role="system", text="<rules>")]]
    for turn in range(20):
        history = chance.choice(histories[-3:])
        history = chance.choice([history, history[-2:], history[::-1], [*history, *history[:1]]])
        sent.append([*history, user(f"<look {turn}>", pictures=(f"{turn}.png",))])
        log.append(request(sent[-1]))
        call = ToolCall(id="a", name="render", arguments={"svg": f"<svg {turn}>", "scale": 1e-7})
        said = {"text": f"<said {turn}>", "tool_calls": (call,), "opaque": {"thought": f"<hm {turn}>"}}
        log.append(ReplyEvent(**ABOUT, reply=Reply(**said)))
        result = LoggedMessage(role="tool", text="Done.", answers="a")
        histories.append([*sent[-1], LoggedMessage(role="assistant", **said), result])
        log = chance.choice([log, EpisodeLog(tmp_path)])  # a resume

    assert conversations(log) == conversations(EpisodeLog(tmp_path)) == sent
    words = [f"<{word} {turn}>" for word in ("look", "svg", "said", "hm") for turn in range(20)]
    assert {log.path.read_text().count(each) for each in ("<rules>", *words)} == {1}


def test_a_message_that_the_log_changes_as_it_writes_is_still_found(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_KEY", "0123456789abcdef")
    call = ToolCall(id="a", name="zoom", arguments={"x": float("nan")})
    messages = [user("It is 0123456789abcdef"), LoggedMessage(role="assistant", text="", tool_calls=(call,))]
    log = EpisodeLog(tmp_path)
    for text in ("Again.", "Once more."):
        log.append(request([*messages, user(text)]))
    assert [each.text for each in conversations(EpisodeLog(tmp_path))[1]] == ["It is ***", "", "Once more."]


def test_a_message_whose_line_is_gone_is_marked_and_the_others_stay(tmp_path):
    log = EpisodeLog(tmp_path)
    log.append(request([user("a"), user("b")]))
    log.append(request([user("a"), user("c"), user("d")]))
    log.path.write_text(log.path.read_text().partition("\n")[2])
    assert conversations(EpisodeLog(tmp_path)) == [[LOST, user("c"), user("d")]]
