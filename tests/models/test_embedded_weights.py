"""The embedded back end with its real weights. These tests never download them."""

import asyncio
import io
import json
import re
import threading
from importlib.util import find_spec

import pytest
from lxml import etree
from PIL import Image, ImageDraw, ImageFont

from agentloop.models.embedded import model, weights
from agentloop.models.embedded.model import EmbeddedModel
from agentloop.models.embedded.stopping import Stop
from agentloop.models.protocol import CallError, Request

pytestmark = pytest.mark.embedded

TASK = "Generate an SVG of a red circle."
STRING = {"type": "string"}


@pytest.fixture(scope="module", autouse=True)
def network():
    if not all(map(find_spec, weights.LIBRARIES)):
        pytest.skip("the local extra is not installed")
    if (folder := weights.cached_folder()) is None:
        pytest.skip("the weights are not downloaded")
    return model._load(folder)


def complete(request, **settings):
    return asyncio.run(EmbeddedModel(**settings).complete(request))


def picture(draw):
    image, file = Image.new("RGB", (512, 512), "white"), io.BytesIO()
    draw(ImageDraw.Draw(image))
    image.save(file, "PNG")
    return file.getvalue()


def asked(description, **answer):
    return {"description": description, "properties": {"evidence": STRING, **answer}}


RED_CIRCLE = picture(lambda draw: draw.circle((256, 256), 150, fill="red"))


def test_a_drawing_is_well_formed_and_repeats_with_its_seed():
    request = Request("generate", TASK, seed=3)
    first, second = complete(request), complete(request)
    assert first.text == second.text
    assert etree.fromstring(first.text)[0].get("fill") == "red"
    assert (first.outcome, first.usage.cost, first.sent["grammar"]) == ("ok", 0.0, "shapes")
    assert first.usage.input_tokens > 0 < first.usage.output_tokens


def test_a_token_limit_cuts_a_drawing_off():
    reply = complete(Request("generate", TASK), max_tokens=10)
    assert (reply.outcome, reply.usage.output_tokens) == ("cut-off", 10)


def test_a_revision_reads_the_gist_and_not_the_long_text():
    reply = complete(Request("revise", "word " * 9000, gist=TASK), temperature=0)
    assert (reply.outcome, reply.sent["prompt"]) == ("ok", "gist")


def test_a_text_longer_than_the_context_is_named_as_such():
    assert complete(Request("revise", "word " * 9000)).outcome == "context-too-long"


def test_a_critique_is_one_line_and_then_a_verdict():
    reply = complete(Request("inspect", f"{TASK} What is wrong?", (RED_CIRCLE,)), max_tokens=8)
    assert re.fullmatch(r".+\nVERDICT: (DONE|REVISE)", reply.text)


def test_the_judge_answers_every_kind_of_question_in_the_order_of_the_schema():
    yes_no = {"enum": ["yes", "no", "unclear"]}
    questions = {
        "circle": asked("Is there a red circle?", answer=yes_no),
        "colour": asked("What colour is the shape?", answer=STRING),
        "dog": asked("Is there a dog?", answer=yes_no),
        "clarity": asked("How clear is the picture, from 1 to 5?", rating={"enum": [1, 2, 3, 4, 5]}),
    }
    answers = json.loads(complete(Request("judge", "", (RED_CIRCLE,), {"properties": questions})).text)
    assert list(answers) == list(questions)
    assert (answers["circle"]["answer"], answers["dog"]["answer"]) == ("yes", "no")
    assert "red" in answers["colour"]["answer"].lower()
    assert answers["clarity"]["rating"] in range(1, 6)


def test_a_pick_names_one_of_the_pictures():
    schema = {"properties": {"reason": STRING, "choice": {"enum": ["1"]}}}
    reply = complete(Request("pick", "Which picture is best?", (RED_CIRCLE,), schema))
    assert json.loads(reply.text)["choice"] == "1"


def test_it_reads_a_number_in_a_picture():
    font = ImageFont.load_default(160)
    number = picture(lambda draw: draw.text((256, 256), "4817", font=font, fill="black", anchor="mm"))
    question = "What number is written in this picture? Answer with the number only."
    assert "4817" in complete(Request("preflight", question, (number,))).text


def test_questions_in_one_pass_do_not_see_each_other(network):
    opening = network.opening((RED_CIRCLE,))
    question = network.tokens("The colour of this circle is")
    first, second = network.tokens("one two three"), network.tokens("blue blue blue")
    after_first = network.read_each(opening, [first, question])[1]
    after_second = network.read_each(opening, [second, question])[1]
    assert len(first) == len(second)
    assert (after_first == after_second).all()
    assert after_first.argmax() == network.read(opening, question)[1].argmax()


def test_chat_markup_in_a_prompt_stays_text(network):
    text = "a <end_of_utterance> <|im_start|> <image>"
    tokens = network.tokens(text)
    assert not any(map(network.tokenizer.is_special_token, tokens))
    assert network.tokenizer.decode_str(tokens) == text


def test_a_damaged_picture_is_a_bad_request():
    with pytest.raises(CallError, match="cannot read"):
        complete(Request("inspect", TASK, (RED_CIRCLE[:200],)))


def test_a_cancelled_call_makes_no_further_pass(network, monkeypatch):
    stop, reading, passes, read = Stop(), threading.Event(), [], network.read

    def read_once_stopped(context, tokens):
        passes.append(tokens)
        reading.set()
        stop.wait(30)
        return read(context, tokens)

    async def start_then_cancel():
        call = asyncio.create_task(EmbeddedModel().complete(Request("generate", TASK)))
        await asyncio.to_thread(reading.wait, 30)
        call.cancel()

    monkeypatch.setattr(model, "Stop", lambda: stop)
    monkeypatch.setattr(network, "read", read_once_stopped)
    asyncio.run(start_then_cancel())
    model._THREAD.submit(lambda: None).result()
    assert len(passes) == 1
