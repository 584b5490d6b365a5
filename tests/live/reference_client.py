"""A thin client written from docs/protocol.md. It imports nothing of this project."""

import json
import struct

HEADER, POSE = struct.Struct("<BBHIiiHH"), struct.Struct("<HhhHBbBB")
DEGREES = 360 / 65536


class ReferenceClient:
    """`socket` is an open WebSocket, with `send` and `recv`."""

    def __init__(self, socket, **hello):
        self.socket = socket
        self.roster, self.poses, self.records, self.latest = {}, {}, [], {}
        self.frame, self.last_id = -1, 0
        self.welcome = self.ask("hello", protocol=1, **hello)

    def ask(self, type, **keys):
        self.last_id += 1
        self.socket.send(json.dumps({"type": type, "id": self.last_id, **keys}))
        while (message := self.read()).get("id") != self.last_id:
            pass
        return message

    def do(self, command, **arguments):
        return self.ask("do", command=command, arguments=arguments)

    def read_to(self, frame):
        while self.frame < frame:
            self.read()

    def read(self):
        data = self.socket.recv(timeout=60)
        if isinstance(data, bytes):
            if data[0] == 1:
                self.read_poses(data)
            return {}
        message = json.loads(data)
        self.latest[message["type"]] = message
        if message["type"] == "roster":
            for slot in message["leave"]:
                del self.roster[slot]
            self.roster.update((entry["slot"], entry) for entry in message["enter"])
        elif message["type"] == "events":
            self.records += message["records"]
        return message

    def read_poses(self, data):
        _, flags, count, self.frame, x, y, facing, fov = HEADER.unpack_from(data)
        self.camera = x / 100, y / 100, facing * DEGREES, fov * DEGREES, bool(flags & 1)
        self.poses, words = {}, self.welcome["words"]
        for index in range(count):
            fields = POSE.unpack_from(data, HEADER.size + index * POSE.size)
            slot, east, north, heading, speed, level, activity, look = fields
            self.poses[self.roster[slot]["name"]] = {
                **self.roster[slot],
                "x": (x + east) / 100,
                "y": (y + north) / 100,
                "heading": heading * DEGREES,
                "speed": speed * 0.2,
                "level": level,
                "activity": words["activity"][activity],
                "tier": words["tier"][look & 3],
                "representation": words["representation"][look >> 2 & 3],
                "overlay": words["overlay"][look >> 4],
            }
