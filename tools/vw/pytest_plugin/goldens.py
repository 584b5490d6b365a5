"""The `vw_golden` fixture."""

from collections.abc import Sequence
from pathlib import Path

import pytest

from vw.goldens import store
from vw.goldens.capture import capture
from vw.goldens.comparison import TITLES, compare
from vw.goldens.model import Candidate, Selection
from vw.goldens.tracking import Tracked
from vw.pytest_plugin import GOLDENS_FOLDER
from vw.pytest_plugin.naming import as_typed, file_stem
from vw.simulation import Simulation
from vw.wording import printable
from vw_runtime import InputError


class Goldens:
    """`name` tells apart several goldens of one kind in one test."""

    def __init__(self, item: pytest.Item) -> None:
        self.failures: list[str] = []
        self.folder = item.path.parent / GOLDENS_FOLDER
        self._item = item
        self.used: set[Path] = set()

    def exact(self, simulation: Simulation, *, name: str = "") -> None:
        """Every frame so far must be the same, bit for bit."""
        self._check(capture(_tracked(simulation), None), name)

    def story(
        self,
        simulation: Simulation,
        *events: str,
        entities: Sequence[str] = (),
        tolerance_s: float = 0.5,
        name: str = "",
    ) -> None:
        """These events must come in the same order, each within `tolerance_s` of its time."""
        if not events or not all(isinstance(event, str) for event in events):
            raise InputError('story: name the events, as in story(sim, "task.started")')
        if not tolerance_s >= 0:
            raise InputError(f"story: tolerance_s must be 0 or more, not {tolerance_s}")
        chosen = (entities,) if isinstance(entities, str) else tuple(entities)
        for event in events:
            for entity in chosen or (None,):
                simulation.journal.find(event, entity=entity)  # Raises for a misspelt name.
        selection = Selection(events, chosen, float(tolerance_s))
        self._check(capture(_tracked(simulation), selection), name)

    def _check(self, candidate: Candidate, name: str) -> None:
        path = self.folder / f"{file_stem(self._item, name)}.{candidate.golden.kind}{store.SUFFIX}"
        if path in self.used:
            raise InputError(f'this test has already used {path.name}; give each a name="..."')
        self.used.add(path)
        if self._item.config.getoption("vw_accept"):
            store.accept(path, candidate)
            return
        try:
            old = store.read_golden(path)
        except InputError as error:
            self.failures.append(printable(str(error)))
            return
        if (change := compare(old, candidate.golden)) is None:
            store.withdraw(path)
            return
        store.propose(path, candidate)
        parts = [as_typed(path, self._item.config), TITLES[change.group], change.first_difference]
        if old and (missing := sorted(set(old.plugins) - set(candidate.golden.plugins))):
            parts[-1] += f"; it needs the plugin {', '.join(missing)}; name it with --vw-plugin"
        self.failures.append(printable(": ".join(parts)))


def _tracked(simulation: Simulation) -> Tracked:
    if not isinstance(simulation, Tracked):
        raise InputError(
            "a golden needs the whole run: give a simulation from vw_simulate or vw_fork, "
            "or a fork of one"
        )
    return simulation
