"""All that a worker needs, as bytes: the slice, its baked city and timetable, and plugin files."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import attrs
import orjson
import xxhash

from vw import assembly
from vw.plugins import Plugin, load_plugins
from vw.simulation import Simulation
from vw.slices.document import from_document, to_document
from vw.slices.loading import complete_registry
from vw.slices.model import Slice
from vw.slices.source import Source
from vw.sweep.code import fingerprint, own_fingerprint
from vw.sweep.model import Run
from vw_runtime import InputError, Registry
from vw_runtime.city.model import City
from vw_runtime.city.storage import city_from_bytes, city_to_bytes
from vw_runtime.city.transit.timetable import timetable_from_bytes
from vw_runtime.core.packing import pack, unpack
from vw_runtime.core.progress import Progress

_KIND = "sweep parcel"
_VERSION = 1


@attrs.frozen
class Parcel:
    data: bytes = attrs.field(repr=False)
    identity: Mapping[str, str]  # A digest of each thing, bar seed and setting, that steers a run.


def wrap(scene: Slice, progress: Progress) -> Parcel:
    """Bakes the city, and refuses a slice that does not fit it."""
    city = assembly.load_city(scene, progress)
    timetable = assembly.bind(scene, city, scene.registry).timetable.to_bytes()
    plugins = [_describe(plugin) for plugin in scene.registry.all(Plugin.category).values()]
    document = to_document(scene)
    tree = {
        "name": scene.source.name,
        "text": scene.source.text,
        "slice": document,
        "plugins": plugins,
    }
    baked = city_to_bytes(city)
    # A map or a plugin counts by its content, so it may be moved.
    plan = {key: value for key, value in document["city"].items() if key not in ("map", "gtfs")}
    parts = {
        "slice": orjson.dumps(document | {"city": plan, "seed": 0}, option=orjson.OPT_SORT_KEYS),
        "city": baked + timetable,
        "plugins": orjson.dumps([plugin | {"location": ""} for plugin in plugins]),
    }
    identity = {part: xxhash.xxh3_128_hexdigest(data) for part, data in parts.items()}
    data = pack(_KIND, _VERSION, tree, [baked, timetable])
    return Parcel(data, identity | {"version of vw-runtime": own_fingerprint()})


def _describe(plugin: Plugin) -> dict[str, str]:
    described = attrs.asdict(plugin)
    if plugin.location.endswith(".py") and Path(plugin.location).is_absolute():
        return described | {"source": Path(plugin.location).read_bytes().hex()}
    return described | {"fingerprint": fingerprint(plugin.location)}


class Unwrapped:
    """A parcel in a worker. Only `beside_caller` may it look at the caller's files."""

    def __init__(self, data: bytes, *, beside_caller: bool) -> None:
        tree, (city, timetable) = unpack(data, _KIND, _VERSION, "sweep")
        self._copies = tempfile.TemporaryDirectory(prefix="vw-sweep-")
        locations = [self._place(plugin, beside_caller) for plugin in tree["plugins"]]
        registry = complete_registry(load_plugins(*locations))
        self.scene = from_document(tree["slice"], Source(tree["name"], tree["text"]), registry)
        self.city = city_from_bytes(bytes(city), "sweep")
        self.timetable = timetable_from_bytes(bytes(timetable), "sweep")

    def _place(self, plugin: Mapping[str, str], beside_caller: bool) -> str:
        location = plugin["location"]
        if "source" not in plugin:
            load_plugins(location)  # Says so, if it is not installed.
            if fingerprint(location) != plugin["fingerprint"]:
                raise InputError(f"plugin {location}: a worker has another version; install yours")
            return location
        source, original = bytes.fromhex(plugin["source"]), Path(location)
        if beside_caller and original.is_file() and original.read_bytes() == source:
            return location  # So it finds the files that lie next to it, as in `vw run`.
        copy = Path(self._copies.name, f"{plugin['name']}.py")
        copy.write_bytes(source)
        try:
            load_plugins(copy)
        except (OSError, ImportError) as error:
            raise InputError(
                f"plugin {original.name}: a worker cannot load it ({error}); only that one file is "
                "sent, so install what it reads or imports on every worker"
            ) from None
        return str(copy)

    def start(self, run: Run, record: Path | None) -> Simulation:
        tuning = {**self.scene.tuning, **dict(run.setting)}
        return _Shipped(self, attrs.evolve(self.scene, seed=run.seed, tuning=tuning), record)

    def close(self) -> None:
        self._copies.cleanup()


class _Shipped(Simulation):
    """Its slice still names the caller's map and feed, but neither is opened."""

    def __init__(self, parcel: Unwrapped, scene: Slice, record: Path | None) -> None:
        self._parcel = parcel
        super().__init__(scene, record)

    def _assemble(self, scene: Slice, registry: Registry, progress: Progress) -> tuple[Slice, City]:
        city = self._parcel.city
        return assembly.bind(scene, city, registry, self._parcel.timetable), city
