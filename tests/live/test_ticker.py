"""Pacing, on a clock that only work and waiting move."""

import asyncio
from types import SimpleNamespace

import pytest

from vw.live import ticker


def began_at(monkeypatch, speed, costs_s):
    """When each frame began, given what each took."""
    now_s, began_s = [0.0], []

    async def sleep(seconds):
        now_s[0] += seconds

    def tick():
        began_s.append(now_s[0])
        now_s[0] += costs_s[len(began_s) - 1]

    loop = SimpleNamespace(time=lambda: now_s[0])
    fake = SimpleNamespace(sleep=sleep, get_running_loop=lambda: loop)
    monkeypatch.setattr(ticker, "asyncio", fake)
    sim = SimpleNamespace(world=SimpleNamespace(dt=0.1))
    game = SimpleNamespace(sim=sim, speed=speed, tick=tick, is_paused=False)
    asyncio.run(ticker.keep_time(game, lambda: len(began_s) == len(costs_s)))
    return began_s


def test_frames_keep_to_the_clock_whatever_each_costs(monkeypatch):
    began_s = began_at(monkeypatch, 2.0, [0.01, 0.04, 0.07, 0.0, 0.0])
    assert began_s == pytest.approx([0.0, 0.05, 0.1, 0.17, 0.2])


def test_a_long_hitch_is_not_made_up_in_a_rush(monkeypatch):
    began_s = began_at(monkeypatch, 1.0, [5.0, 0, 0, 0, 0, 0])
    assert began_s == pytest.approx([0.0, 5.0, 5.0, 5.0, 5.05, 5.15])
