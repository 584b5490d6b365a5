"""The simulations of one test: starting them, closing them, and keeping those of a failure."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import pytest

from vw.goldens.model import short_digest
from vw.goldens.tracking import Tracked
from vw.plugins import load_plugins
from vw.pytest_plugin.goldens import Goldens
from vw.pytest_plugin.naming import as_typed, command, file_stem, pytest_command
from vw.slices.loading import complete_registry, load_slice
from vw.slices.model import Slice
from vw_runtime import InputError, Registry

_PLUGINS = pytest.StashKey[Registry]()
_WARMED_UP = pytest.StashKey[list[tuple[object, Tracked]]]()
_MOST_WARMED_UP = 4
_MOST_FORKS_KEPT = 8

Scene = Slice | str | os.PathLike[str]


class Runs:
    def __init__(self, item: pytest.Item) -> None:
        self.goldens = Goldens(item)
        self._item = item
        self._config = config = item.config
        self._started: list[Tracked] = []
        self._scratch = Path(tempfile.mkdtemp(prefix="vw-test-"))
        folder_name = f"{file_stem(item)}-{short_digest(str(item.path))}"
        self._kept = config.rootpath / ".vw-failures" / folder_name
        shutil.rmtree(self._kept, ignore_errors=True)  # Those of its last failure.

    def start(
        self, scene: Scene, *, trace: bool = False, synctest: bool = False, **overrides: Any
    ) -> Tracked:
        record = self._scratch / f"run-{len(self._started) + 1}.vwr"
        run = Tracked(self._load(scene, **overrides), record, trace=trace, synctest=synctest)
        self._started.append(run)
        return run

    def fork(self, scene: Scene, *, after: float, **overrides: Any) -> Tracked:
        loaded = self._load(scene, **overrides)
        types = {kind: dict(loaded.registry.all(kind)) for kind in loaded.registry.categories()}
        key = (loaded, loaded.source.name, after, types)
        warmed_up = self._config.stash.setdefault(_WARMED_UP, [])
        origin = next((run for known, run in warmed_up if known == key), None)
        if origin is None:
            origin = Tracked(loaded)
            origin.run(seconds=after)
            warmed_up.append((key, origin))
            del warmed_up[:-_MOST_WARMED_UP]
        origin.fork()
        self._started.append(origin.forks.pop())
        return self._started[-1]

    def keep(self) -> Iterator[str]:
        """Keep the recordings; yields the lines that tell the user what to do next."""
        yield f"reproduce  {pytest_command(self._item)}"
        if self.goldens.failures:
            plugins = [word for name in self._plugin_names() for word in ("--plugin", name)]
            folder = as_typed(self.goldens.folder, self._config)
            yield f"review     {command('vw', 'golden', 'review', '--in', folder, *plugins)}"
        forks = [run for run in self._all() if run.recording is None][-_MOST_FORKS_KEPT:]
        try:
            self._close()
            for number, fork in enumerate(forks, 1):
                if not _record_again(fork, self._scratch / f"fork-{number}.vwr"):
                    yield f"recording  fork {number} went otherwise when it was run again"
            for file in sorted(self._scratch.glob("*.vwr")):
                self._kept.mkdir(parents=True, exist_ok=True)
                (self._kept.parent / ".gitignore").write_text("*\n")
                shutil.move(file, self._kept / file.name)
                yield f"recording  {as_typed(self._kept / file.name, self._config)}"
        except Exception as error:  # Raised from a report, it would end the whole session.
            yield f"recording  could not be kept: {error}"

    def discard(self) -> None:
        try:
            self._close()
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _close(self) -> None:
        with contextlib.ExitStack() as stack:
            for run in self._all():
                stack.callback(run.close)

    def _all(self) -> list[Tracked]:
        runs = list(self._started)
        for run in runs:
            runs += run.forks
        return runs

    def _load(self, scene: Scene, registry: Registry | None = None, **overrides: Any) -> Slice:
        if _PLUGINS not in self._config.stash:
            self._config.stash[_PLUGINS] = load_plugins(*self._plugin_names())
        plugins = self._config.stash[_PLUGINS]
        if isinstance(scene, Slice):
            seed = overrides.pop("seed", None)
            if overrides:
                raise InputError(f"give {', '.join(overrides)} to load_slice, which made the slice")
            own = complete_registry(scene.registry, plugins, registry)
            return attrs.evolve(scene, seed=scene.seed if seed is None else seed, registry=own)
        beside = self._item.path.parent / scene
        own = complete_registry(plugins, registry)
        return load_slice(beside if beside.is_file() else scene, registry=own, **overrides)

    def _plugin_names(self) -> list[str]:
        """Files are relative to the ini file, or to where the command was typed."""
        config = self._config
        ini_folder = config.inipath.parent if config.inipath else config.rootpath
        named = [(ini_folder, name) for name in config.getini("vw_plugins")]
        named += [(config.invocation_params.dir, name) for name in config.getoption("vw_plugin")]
        found = (str(folder / name) if name.endswith(".py") else name for folder, name in named)
        return list(dict.fromkeys(found))


def _record_again(fork: Tracked, path: Path) -> bool:
    """A fork has no recording, so it is run from the start. Says whether that went the same."""
    with Tracked(fork.slice, path) as again:
        for _ in again.follow(fork.orders, fork.frame):
            pass
        return again.running_digests == fork.running_digests
