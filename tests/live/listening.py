"""What a client knows, from the frames that it was sent and nothing else."""

import json
import math

import shapely

from vw.live.protocol import decode_poses


class Listener:
    def __init__(self):
        self.roster, self.layers, self.records, self.dropped = {}, {}, [], 0
        self.poses = self.status = None

    def hear(self, news):
        """Returns the types of the frames."""
        return [self._hear(frame) for frame in news]

    def _hear(self, frame):
        if isinstance(frame, bytes):
            self.poses = decode_poses(frame)
            return "poses"
        message = json.loads(frame)
        match message["type"]:
            case "roster":
                for slot in message["leave"]:
                    del self.roster[slot]
                for entry in message["enter"]:
                    assert entry["slot"] not in self.roster
                    self.roster[entry["slot"]] = entry
            case "events":
                self.records += message["records"]
                self.dropped += message["dropped"]
            case "overlay":
                self.layers[message["name"]] = message
            case "status":
                self.status = message
        return message["type"]

    def names(self):
        return [self.roster[slot]["name"] for slot in self.poses.rows["slot"].tolist()]

    def heard(self, event):
        return [record for record in self.records if record["event"] == event]


class WireJudge(Listener):
    """Counts whoever comes or goes within 80 m, in plain view of the camera that was sent."""

    def __init__(self, footprints):
        super().__init__()
        self.pops, self.changes, self.met = [], 0, set()
        self._walls, self._places = shapely.STRtree(footprints), None

    def look(self):
        """After the news of every frame."""
        rows, before = self.poses.rows, self._places
        self._places = now = dict(zip(self.names(), rows[["x", "y"]].tolist(), strict=True))
        ways = ("door.used", "vehicle.entered", "vehicle.left")
        excused = {record["entity"] for record in self.records if record["event"] in ways}
        self.records.clear()
        self.met |= now.keys()
        for name in now.keys() ^ (before or now).keys():
            self.changes += 1
            if name not in excused and self._sees(*(now.get(name) or before[name])):
                self.pops.append((self.poses.frame, name))

    def _sees(self, x, y):
        camera = self.poses
        off = (math.degrees(math.atan2(y - camera.y, x - camera.x)) - camera.facing + 180) % 360
        if camera.faded or math.dist((x, y), (camera.x, camera.y)) >= 80:
            return False
        ray = shapely.LineString([(camera.x, camera.y), (x, y)])
        return abs(off - 180) <= camera.fov / 2 and not len(self._walls.query(ray, "intersects"))
