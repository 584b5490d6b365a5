"""What each client is sent. Reading changes nothing in the simulation.

A feed queues nothing: it is asked what has changed since it was last asked. So a client that is
not asked costs nothing, and its next news is bounded however long that has been.
"""

from typing import Any

import numpy as np

from vw.live.chronicle import Chronicle
from vw.live.events import EventFeed, events_meant
from vw.live.inspection import Inspections
from vw.live.overlays import Layer, OverlayFeed
from vw.live.protocol import Poses, ProtocolError, View, encode, encode_poses
from vw.live.roster import Roster, Scene
from vw.live.status import status_of
from vw.simulation import Simulation
from vw_runtime import Overlay
from vw_runtime.entities.cameras import Cameras, Rig
from vw_runtime.entities.views import WORDS

DEFAULT_RADIUS_M = 150.0
DEFAULT_POSE_HZ = 20.0


class Feeds:
    """What the feeds of one simulation share, worked out once and only when one of them asks."""

    def __init__(self, sim: Simulation) -> None:
        world = sim.world
        self.sim, self.paused = sim, False
        self._inspections = Inspections(world)
        self.chronicle = Chronicle(world, self._inspections.note)
        self._overlays: dict[str, Overlay] = dict(world.registry.all(Overlay.category))
        self.layers = {n: Layer(each, world, self.chronicle) for n, each in self._overlays.items()}
        self._scene: Scene | None = None

    def open(self, player: str | None, view: View | None = None) -> "Feed":
        """For a player, who need not be in the world yet, or for a watcher. Nothing keeps it."""
        feed = Feed(self, player)
        feed.set_view(view or View())
        return feed

    def describe(self) -> dict[str, Any]:
        """The part of `welcome` that says how to read a feed."""
        overlays = [
            {"name": name, "about": o.about, "styles": list(o.styles.items()), "shown": o.shown}
            for name, o in self._overlays.items()
        ]
        return {"words": dict(WORDS), "origin": self.sim.city.origin, "overlays": overlays}

    def inspect(self, name: str) -> dict[str, Any]:
        """The fields of an `inspection`."""
        return self._inspections.inspect(name, self.chronicle, self.paused)

    def scene(self) -> Scene:
        if self._scene is None or self._scene.frame != self.sim.frame:
            self._scene = Scene(self.sim.world)
        return self._scene

    def close(self) -> None:
        self.chronicle.close()


class Feed:
    def __init__(self, feeds: Feeds, player: str | None) -> None:
        self.player = player
        self.radius_m, self.pose_hz = DEFAULT_RADIUS_M, DEFAULT_POSE_HZ
        # Ids of those whom the client moves itself. They stay in the roster, with no pose.
        self.leave_out: frozenset[int] = frozenset()
        self._feeds = feeds
        self._watched: Rig | None = None
        self._roster = Roster()
        self._events = EventFeed(feeds.chronicle, player)
        self._overlays = OverlayFeed(feeds.layers)
        self._poses_frame: int | None = None
        self._status: dict[str, Any] | None = None

    def set_view(self, view: View) -> None:
        """A view that is refused changes nothing."""
        try:
            if view.centre is not None and self.player is not None:
                raise ProtocolError("bad_field", "centre is for watchers; a player has a camera")
            events = self._events.wanted
            if view.events is not None:
                events = events_meant(self._feeds.chronicle, view.events)
            if view.overlays is not None:
                self._overlays.choose(view.overlays)
        except ProtocolError as error:
            error.id = view.id
            raise
        self._events.wanted = events
        self.radius_m, self.pose_hz = view.radius_m or self.radius_m, view.pose_hz or self.pose_hz
        if view.centre is not None:
            self._watched = _still_camera(*view.centre)
        if view.centre is not None or view.radius_m is not None:
            self._poses_frame = None  # So that it shows in a pause too.

    def news(self) -> list[str | bytes]:
        """Frames for the wire. Later news builds on them, so all must be sent, in order."""
        news: list[str | bytes] = [*self._status_news()]
        if (camera := self._camera()) is not None:
            centre = camera.x, camera.y
            news += self._events.news(self._feeds.sim.frame, centre, self.radius_m)
            news += self._overlays.news(centre)
            news += self._pose_news(camera)  # Last: a client that has a frame's poses has it all.
        return news

    def _camera(self) -> Rig | None:
        """A watcher who has chosen no centre follows the first camera."""
        sim = self._feeds.sim
        cameras = sim.world.get(Cameras)
        if self.player is not None:
            return cameras.of(self.player)
        return self._watched or next(iter(cameras.rigs), None) or _still_camera(*sim.city.start)

    def _status_news(self) -> list[str]:
        sim, before = self._feeds.sim, self._status
        self._status = {"paused": self._feeds.paused, **status_of(sim.world, self.player)}
        if self._status == before:
            return []
        return [encode("status", frame=sim.frame, time=round(sim.time, 3), **self._status)]

    def _pose_news(self, camera: Rig) -> list[str | bytes]:
        if not self._poses_are_due():
            return []
        scene, news = self._feeds.scene(), list[str | bytes]()
        self._poses_frame = frame = scene.frame
        rows, slots, changes = self._roster.update(scene, (camera.x, camera.y), self.radius_m)
        if changes:
            news.append(encode("roster", frame=frame, **changes))
        if self.leave_out:
            sent = np.flatnonzero(~np.isin(rows["id"], list(self.leave_out)))
            rows, slots = rows.take(sent), slots[sent]
        is_faded = camera.is_faded(frame)
        poses = Poses(frame, camera.x, camera.y, camera.facing, camera.fov, is_faded, rows)
        return [*news, encode_poses(poses, slots)]

    def _poses_are_due(self) -> bool:
        """On a beat that counts from frame 0, so that clients of one rate share their frames."""
        sim, last = self._feeds.sim, self._poses_frame
        if last is None or (self._feeds.paused and last != sim.frame):
            return True
        frame_rate = sim.world.clock.hz
        return sim.frame * self.pose_hz // frame_rate > last * self.pose_hz // frame_rate


def _still_camera(x: float, y: float) -> Rig:
    """It is no part of the world: nobody spawns for it, or keeps out of its sight."""
    return Rig("", x, y, facing=90.0, fov=360.0)
