"""Gives random commands to mixed loads. Exit 0 if nothing broke, 1 if so, 2 for bad input."""

import argparse
import os
import sys
from pathlib import Path

import vw
from soak.chaos.episode import Episode, play
from soak.chaos.loads import Load, draw_load, scene_for
from soak.chaos.report import report
from soak.chaos.workers import play_all


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/dev.py chaos", description=__doc__)
    add = parser.add_argument
    add("--minutes", type=_positive, default=1.0, help="of wall time (default: 1)")
    add("--jobs", type=_count, default=os.cpu_count() or 1, help="processes (default: all cores)")
    add("--seed", type=int, default=1, help="of the first episode; the rest count up from it")
    add("--episodes", type=_count, default=sys.maxsize, help="stop after this many")
    add("--frames", type=_count, help="in each episode (default: 10 to 90 s, by the seed)")
    add("--slice", action="append", default=[], help="use only these (default: all bundled)")
    add("--map", nargs="+", type=Path, default=[], help="map files to mix in")
    add("--replay", action="store_true", help="play one episode here, and print its commands")
    return parser


def _positive(word: str) -> float:
    if not 0 < float(word) < float("inf"):
        raise argparse.ArgumentTypeError(f"{word} is not a number above 0")
    return float(word)


def _count(word: str) -> int:
    if not word.isdecimal() or not int(word):
        raise argparse.ArgumentTypeError(f"{word!r} is not a whole number above 0")
    return int(word)


def main(words: list[str]) -> int:
    options = _parser().parse_args(words)
    try:
        for name in options.slice or ["street"]:
            for file in options.map or [None]:
                scene_for(Load(name, file), options.seed)
    except vw.InputError as error:
        print(error, file=sys.stderr)
        return 2
    episodes = (
        Episode(seed, draw_load(seed, options.slice, options.map), options.frames)
        for seed in range(options.seed, options.seed + options.episodes)
    )
    if options.replay:
        tally = play(next(episodes), tell=print)
    else:
        tally = play_all(episodes, options.minutes * 60, options.jobs)
    print(report(tally, is_brief=options.replay))
    return int(bool(tally.failures))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
