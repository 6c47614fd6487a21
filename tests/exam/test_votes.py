import io
import json
import random

import pytest
from PIL import Image

from agentloop import api
from agentloop.exam.agreement import agreement, between_humans
from agentloop.exam.votes import Entrant, Vote, read_votes
from tests.provider import circle

VOTES = """prompt_id\ta\tb\twinner
001\tsvg/5.svg\tsvg/1.svg\ta
001\tsvg/1.svg\tsvg/5.svg\ta
001\tsvg/3.svg\tsvg/3b.svg\tb
002\tsvg/3.svg\tsvg/broken.svg\ta
002\tsvg/1.svg\tsvg/3.svg\ttie
"""


@pytest.fixture
def votes(tmp_path):
    """A drawing's name is the rating that `by_redness` gives it."""
    (tmp_path / "svg").mkdir()
    for name in ("1", "3", "3b", "5"):
        (tmp_path / f"svg/{name}.svg").write_text(circle(30 * len(name), f"rgb({name[0]},0,0)"))
    (tmp_path / "svg/broken.svg").write_text("<svg><g")
    (tmp_path / "prompts.tsv").write_text('prompt_id\tprompt\n001\ta ball\n002\t"Dot" as a picture\n')
    (tmp_path / "votes.tsv").write_text(VOTES)
    return tmp_path / "votes.tsv"


def by_redness(request):
    rating = Image.open(io.BytesIO(request.pictures[0])).getpixel((16, 16))[0]
    return json.dumps({key: {"reason": "", "rating": rating} for key in request.schema["properties"]})


def test_ties_and_broken_drawings_are_each_accounted_for(votes, workers):
    hooks = api.Hooks(backends={"scripted/j": api.ScriptedModel(by_redness)}, workers=workers)
    outcome = api.exam(
        "scripted/j", votes=votes, out=votes.parent, config=api.RunConfig(size=32), hooks=hooks
    )
    taste = outcome.votes
    assert (taste.agreement.value, taste.agreement.of) == (2.5 / 4, 4)
    assert (taste.when_decided.value, taste.judge_ties, taste.human_ties, taste.broken) == (2 / 3, 1, 1, 1)
    assert (taste.humans.value, taste.humans.of) == (0, 1)
    assert (outcome.folder / "votes.json").exists()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\t", ";").replace("\n", "\r\n").encode("utf-16"),
        lambda text: ("Votes, March\n\n" + text.replace("\t", ",").replace("001", "1") + ",,,\n").encode(),
        lambda text: text.replace("winner", " Winner ").replace("\ta\n", "\tA\n").replace("/", "\\").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(votes, saved):
    clean = read_votes(votes)
    assert clean[-1].a.brief == '"Dot" as a picture'
    votes.write_bytes(saved(VOTES))
    assert read_votes(votes) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tie", "maybe", 'line 6: the winner is "maybe"'),
        ("3b.svg", "4.svg", 'line 4: there is no drawing "svg/4.svg"'),
        ("002", "009", 'line 5: no prompt has the id "009"'),
        ("winner", "x", "no header row with the columns a, b, winner"),
    ],
)
def test_a_bad_file_names_its_fault(votes, old, new, message):
    votes.write_text(VOTES.replace(old, new))
    with pytest.raises(api.InputError, match=message):
        read_votes(votes)


@pytest.mark.parametrize(("briefs", "drawings"), [(10, 6), (1, 20)])
def test_the_interval_covers_the_truth_although_votes_share_drawings(briefs, drawings):
    chance, covered = random.Random(0), 0
    for _ in range(150):
        liked = {Entrant(b, d): chance.choice((0.1, 0.9)) for b in range(briefs) for d in range(drawings)}
        scored = []
        for _ in range(200):
            brief = chance.randrange(briefs)
            a, b = (Entrant(brief, each) for each in chance.sample(range(drawings), 2))
            scored.append((Vote(a, b, a), float(chance.random() < (liked[a] + liked[b]) / 2)))
        found = agreement(scored)
        covered += found.low <= 0.5 <= found.high
    assert covered / 150 >= 0.9


@pytest.mark.corpus
def test_the_published_votes_agree_with_each_other_four_times_in_five(corpus):
    votes = read_votes(corpus / "votes")
    humans = between_humans(votes)
    # 110 pairs have two votes, 11 have three and 2 have four.
    assert (len(votes), humans.value, humans.of) == (660, 124 / 155, 110 + 11 * 3 + 2 * 6)
