import hashlib
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from numpy._core._multiarray_umath import __cpu_dispatch__

from agentloop.scenario.dice import Dice
from agentloop.scenario.replica import FAMILIES
from agentloop.scenario.replica.canvas import MIDDLE, SCANS, bundled, circle, stencil
from agentloop.scenario.replica.fields import steps, wave

# Seed 0 at levels 1, 2 and 3. Other pixels make another task, and its stored runs could not be extended.
PIXELS = {
    "brush-lettering": ["6e411feb64a5249a", "1b31fd2278446f34", "838922cfa483f468"],
    "flowering-branch": ["086f6b14f0f43145", "24db19020af4b591", "1d8b944564b700ae"],
    "marbled-paper": ["fe5f123ccafec985", "7f693112091acd81", "42ef1cd0d709792c"],
    "mountain-lake": ["4f75c5504553766d", "1c88083f233ba84b", "4cb6728ff39f7e06"],
    "relief-map": ["a527df966624d25b", "a616f3c2198cf2ad", "7516cfd958cf838e"],
    "still-life": ["ebdc72c923752b7b", "e0ac95ed63c0217b", "14ba6dfb567b4f51"],
    "street-plan": ["6bc80914b7b1c292", "0663e43d2014779a", "4dd9148d44b3053a"],
}
SQUARE = np.array([0, 1, 1 + 1j, 1j])


def painted(family, level, name):
    return import_module(f"agentloop.scenario.replica.{family.replace('-', '_')}").paint(Dice(name), level)


def digest(family, level):
    return hashlib.sha256(painted(family, level, f"{family} {level} 0").tobytes()).hexdigest()[:16]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_always_gives_the_same_pixels(family):
    assert [digest(family, level) for level in (1, 2, 3)] == PIXELS[family]


def test_the_pixels_are_the_same_on_a_processor_without_vector_instructions():
    script = (
        f"from tests.scenario.{Path(__file__).stem} import *; print(*(digest(each, 3) for each in FAMILIES))"
    )
    plain = {**os.environ, "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__)}
    root = Path(__file__).parents[2]
    printed = subprocess.check_output([sys.executable, "-c", script], env=plain, cwd=root, text=True)
    assert printed.split() == [PIXELS[family][2] for family in FAMILIES]


@pytest.mark.library
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("family", FAMILIES)
def test_levels_raise_the_detail_and_seeds_change_the_layout(family):
    detail = []
    for level in (1, 2, 3):
        # The same dice at each level give the same palette, so that contrast is not taken for detail.
        pictures = [painted(family, level, str(seed)) for seed in range(6)]
        assert {(each.mode, each.size) for each in pictures} == {("RGB", (512, 512))}
        greys = np.array([each.convert("L") for each in pictures], float)
        edges = np.hypot(*np.gradient(greys, axis=(1, 2)))
        detail.append(edges.mean())
        layouts = edges.reshape(-1, 64, 8, 64, 8).mean(axis=(2, 4)).reshape(len(edges), -1)
        assert np.corrcoef(layouts)[np.triu_indices(len(layouts), 1)].mean() < 0.3
    assert detail == sorted(detail)


def test_a_pixel_is_covered_by_as_much_as_the_outline_holds_of_it():
    covered = stencil(10.25 + 20.5j + SQUARE * 2)
    assert covered[21, 10:13].tolist() == [0.75, 1, 0.25]
    assert covered[20:23, 11] == pytest.approx([0.5, 1, 0.5], abs=1 / SCANS)
    assert covered.sum() == pytest.approx(4)
    assert stencil(MIDDLE + circle(200) * 100).sum() == pytest.approx(np.pi * 100 * 100, rel=0.002)


def test_outlines_that_overlap_are_joined_whichever_way_they_run():
    triangle = np.array([5, 5 + 10j, 15])
    assert stencil(bundled([SQUARE * 10, triangle])).sum() == pytest.approx(112.5, abs=1.5)


def test_what_lies_outside_the_picture_is_cut_off():
    assert stencil(SQUARE * 20 - (10 + 10j)).sum() == pytest.approx(100, abs=2)
    assert stencil(SQUARE * 2000 - (500 + 500j)).min() > 0.98
    assert not stencil(SQUARE * 20 - 100j).any()
    assert not stencil(bundled([])).any()


def test_a_wave_is_close_to_a_sine():
    turns = steps(1000) * 4 - 2
    assert wave(turns) == pytest.approx(np.sin(2 * np.pi * turns), abs=0.002)
