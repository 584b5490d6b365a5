"""One small map, written out in each form that users have."""

import json

import osmium

NODES = {
    1: (51.5, -0.101),
    2: (51.5, -0.1),
    3: (51.5, -0.099),
    4: (51.5002, -0.1003),
    5: (51.5002, -0.1),
    6: (51.5004, -0.1),
    7: (51.5004, -0.1003),
    8: (51.5003, -0.1001),
}
NODE_TAGS = {8: {"amenity": "cafe", "name": "Café"}}
WAYS = {1: ([1, 2, 3], {"highway": "residential"}), 2: ([4, 5, 6, 7, 4], {})}
RELATION_TAGS = {"type": "multipolygon", "building": "yes"}


def _tags(tags):
    return "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())


def xml(extra="", *, backwards=False):
    parts = [
        f'<node id="{node}" lat="{lat}" lon="{lon}">{_tags(NODE_TAGS.get(node, {}))}</node>'
        for node, (lat, lon) in NODES.items()
    ]
    for way, (nodes, tags) in WAYS.items():
        refs = "".join(f'<nd ref="{node}"/>' for node in nodes)
        parts.append(f'<way id="{way}">{refs}{_tags(tags)}</way>')
    member = '<member type="way" ref="2" role="outer"/>'
    parts.append(f'<relation id="1">{member}{_tags(RELATION_TAGS)}</relation>')
    body = "\n".join(parts[::-1] if backwards else parts)
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<osm version="0.6">'
    return f"{head}\n{body}{extra}\n</osm>".encode()


def overpass_json(*, geometry=False, **extra):
    def node(number):
        return {"type": "node", "id": number, "lat": NODES[number][0], "lon": NODES[number][1]}

    member = {"type": "way", "ref": 2, "role": "outer"}
    ways = [{"type": "way", "id": way, "nodes": n, "tags": t} for way, (n, t) in WAYS.items()]
    elements = [{**node(8), "tags": NODE_TAGS[8]}]
    elements.append({"type": "relation", "id": 1, "members": [member], "tags": RELATION_TAGS})
    if geometry:
        member["geometry"] = [node(number) for number in WAYS[2][0]]
        elements.append({**ways[0], "geometry": [node(number) for number in WAYS[1][0]]})
    else:
        elements += ways + [node(number) for number in NODES]
    return json.dumps({"elements": elements, **extra}).encode()


def pbf(folder, extra=""):
    path = folder / "sample.osm.pbf"
    with osmium.SimpleWriter(path) as writer:
        for item in osmium.FileProcessor(osmium.io.FileBuffer(xml(extra), "osm")):
            writer.add(item)
    return path.read_bytes()
