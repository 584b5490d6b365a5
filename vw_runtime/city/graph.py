"""Turns nodes and undirected edges into a `PavementGraph`, whoever drew them."""

import numpy as np
import numpy.typing as npt

from vw_runtime.city.model import LINK, NODE, Floats, Ints, PavementGraph, read_only


def make_graph(
    points: npt.ArrayLike,
    room_m: npt.ArrayLike,
    edges: npt.ArrayLike,
    surfaces: npt.ArrayLike,
    levels: npt.ArrayLike,
) -> PavementGraph:
    """A graph with the nodes in the order given, and two links for each edge.

    A node takes the level nearest to the ground among its edges.
    """
    xy = np.asarray(points, np.float64).reshape(-1, 2)
    pairs = np.asarray(edges, np.int64).reshape(-1, 2)
    count = len(pairs)
    starts, ends = np.concatenate([pairs, pairs[:, ::-1]]).T
    order = np.lexsort((ends, starts))
    place_of = np.argsort(order, kind="stable")

    links = np.zeros(2 * count, LINK)
    links["start"], links["end"] = starts[order], ends[order]
    links["back"] = np.roll(place_of, count)[order]
    links["length_m"] = distances(xy[links["start"]], xy[links["end"]])
    links["surface"] = np.tile(np.asarray(surfaces, np.int64), 2)[order]
    links["level"] = np.tile(np.asarray(levels, np.int64), 2)[order]

    nodes = np.zeros(len(xy), NODE)
    nodes["x"], nodes["y"] = xy.T
    nodes["room_m"] = room_m
    nodes["link_count"] = np.bincount(starts, minlength=len(xy))
    nodes["first_link"] = np.cumsum(nodes["link_count"]) - nodes["link_count"]
    nearest_ground_first = np.lexsort((links["level"], np.abs(links["level"]), links["start"]))
    linked = nodes["link_count"] > 0
    nodes["level"][linked] = links["level"][nearest_ground_first[nodes["first_link"][linked]]]
    nodes["component"] = components_by_length(xy, pairs)
    return PavementGraph(read_only(nodes), read_only(links))


def distances(a: Floats, b: Floats) -> Floats:
    """The distance between each pair of points; the same bits on every machine."""
    step = b - a
    return np.asarray(np.sqrt(step[..., 0] * step[..., 0] + step[..., 1] * step[..., 1]))


def lowest_connected(count: int, edges: Ints) -> Ints:
    """For each of `count` nodes, the lowest-numbered node that it is connected to."""
    root, (one, other) = np.arange(count), edges.T
    while len(one):
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(above := root[root], root):
            root = above
        one, other = root[one], root[other]
        apart = one != other
        one, other = one[apart], other[apart]
    return root


def components_by_length(points: Floats, edges: Ints) -> Ints:
    """Each node's connected piece, numbered from the longest."""
    roots, piece = np.unique(lowest_connected(len(points), edges), return_inverse=True)
    lengths = distances(points[edges[:, 0]], points[edges[:, 1]])
    piece_lengths = np.bincount(piece[edges[:, 0]], lengths, minlength=len(roots))
    rank = np.argsort(np.argsort(-piece_lengths, kind="stable"), kind="stable")
    return rank[piece]
