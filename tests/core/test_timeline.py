import random

import pytest
from stereostyle import StereoStyleError
from stereostyle.timeline import NOISE_CYCLE, PAINT_CYCLE, choose_frames, format_range, parse_range, plan_run


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ("7", [7]),
        ("7-7", [7]),
        ("-3-0", [-3, -2, -1, 0]),
        ("-5--4", [-5, -4]),
        ("1-6x2", [1, 3, 5]),
        (" 1 - 2 ", [1, 2]),
    ],
)
def test_ranges(text, frames):
    assert list(parse_range(text)) == frames


@pytest.mark.parametrize("text", ["", "a", "5-1", "1-5x0", "1..5", "1-999999999", "1.5"])
def test_bad_ranges_are_named(text):
    with pytest.raises(StereoStyleError, match=repr(text)):
        parse_range(text)


def test_ranges_survive_formatting():
    chance = random.Random(0)
    for _ in range(300):
        start = chance.randint(-20000, 20000)
        frames = range(start, start + chance.randint(1, 50), chance.randint(1, 4))
        assert list(parse_range(format_range(frames))) == list(frames)


def test_choosing_keeps_to_the_shots_step():
    assert choose_frames(range(1, 20, 2), "4-8,15") == [5, 7, 15]
    with pytest.raises(StereoStyleError, match="1-19x2"):
        choose_frames(range(1, 20, 2), "15-30")


@pytest.mark.parametrize("cycle", [PAINT_CYCLE, NOISE_CYCLE])
def test_a_memory_has_no_weight_when_it_restarts(cycle):
    for tick in range(-50, 50):
        first, second = cycle.ages(tick)
        assert (cycle.second_weight(tick) == 1) == (first == 0)
        assert (cycle.second_weight(tick) == 0) == (second == 0)


def test_lead_in_is_bounded_and_unbroken():
    shot = range(1, 500)
    for number in range(100, 148):
        plan = plan_run(shot, [number], remembers=True)
        assert plan.read == list(range(plan.read[0], number + 1))
        assert len(plan.painted) <= 12
        assert len(plan.read) <= 42
    assert plan_run(shot, [3], remembers=True).read == [1, 2, 3]
    assert plan_run(shot, [300], remembers=False).read == [300]
