"""Reads OSM XML as the website, Overpass and JOSM write it.

This uses expat, not osmium, which hides JOSM's deletions and Overpass's report of a timeout.
"""

from xml.parsers import expat

from vw_runtime.city.mapdata import Member, Relation, Tags, Way
from vw_runtime.city.osm.elements import Elements, refuse_if_failed
from vw_runtime.core.errors import InputError

_KINDS = ("node", "way", "relation")
_ENDED_EARLY = (
    expat.errors.XML_ERROR_NO_ELEMENTS,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN,
    expat.errors.XML_ERROR_PARTIAL_CHAR,
)


def read_xml(content: bytes) -> Elements:
    parser = expat.ParserCreate()
    reader = _Reader(parser)
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        problem = "is cut short" if cause in _ENDED_EARLY else f"is damaged ({cause})"
        raise InputError(f"line {error.lineno}: the XML {problem}; download it again") from error
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        cause = f"an element lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"line {parser.CurrentLineNumber}: {cause}; correct it, or export the map again"
        ) from error
    refuse_if_failed("".join(reader.remarks))
    return reader.elements


class _Reader:
    def __init__(self, parser: expat.XMLParserType) -> None:
        self.elements = Elements()
        self.remarks: list[str] = []
        self._parser = parser
        self._attributes: dict[str, str] = {}
        self._tags: Tags = {}
        self._nodes: list[int] = []
        self._members: list[Member] = []
        parser.StartElementHandler = self._start_root
        parser.EndElementHandler = self._end

    def _start_root(self, name: str, attributes: dict[str, str]) -> None:
        if name != "osm":
            hint = "a web page, perhaps a server's error" if name == "html" else f"<{name}> XML"
            raise InputError(f"this is {hint}, not a map; export the area as .osm or .osm.pbf")
        self._parser.StartElementHandler = self._start

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "nd":
            self._add_way_node(attributes)
        elif name == "tag":
            self._tags[attributes["k"]] = attributes.get("v", "")
        elif name in _KINDS:
            self._attributes, self._tags, self._nodes, self._members = attributes, {}, [], []
        elif name == "member":
            role = attributes.get("role", "")
            self._members.append(Member(attributes["type"], int(attributes["ref"]), role))
            self._nodes = []
        elif name == "remark":
            self._parser.CharacterDataHandler = self.remarks.append

    def _add_way_node(self, attributes: dict[str, str]) -> None:
        if "ref" in attributes:
            self._nodes.append(int(attributes["ref"]))
        if "lat" in attributes:
            lat, lon = float(attributes["lat"]), float(attributes["lon"])
            if "ref" in attributes:
                self.elements.add_node(self._nodes[-1], lat, lon)
            else:
                self._nodes.append(self.elements.add_unnumbered_node(lat, lon))

    def _end(self, name: str) -> None:
        if name in _KINDS:
            self._add(name, self._attributes)
        elif name == "member":
            self.elements.add_member_way(self._members[-1].id, self._nodes)
        elif name == "remark":
            self._parser.CharacterDataHandler = None

    def _add(self, kind: str, attributes: dict[str, str]) -> None:
        if attributes.get("action") == "delete" or attributes.get("visible") == "false":
            return
        number = int(attributes["id"])
        if kind == "way":
            self.elements.add_way(Way(number, tuple(self._nodes), self._tags))
        elif kind == "relation":
            self.elements.add_relation(Relation(number, tuple(self._members), self._tags))
        elif "lat" in attributes:
            lat, lon = float(attributes["lat"]), float(attributes["lon"])
            self.elements.add_node(number, lat, lon, self._tags)
