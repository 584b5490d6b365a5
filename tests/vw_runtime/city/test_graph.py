from vw_runtime.city.graph import make_graph

POINTS = [(0, 0), (1, 0), (10, 0), (13, 4), (13, 9), (50, 50)]


def graph():
    return make_graph(POINTS, [0.5] * 6, [(3, 2), (0, 1), (3, 4)], [1, 2, 3], [0, 0, 1])


def test_each_edge_becomes_two_links_sorted_by_start():
    links = graph().links
    pairs = [(0, 1), (1, 0), (2, 3), (3, 2), (3, 4), (4, 3)]
    assert links[["start", "end"]].tolist() == pairs
    assert links["back"].tolist() == [1, 0, 3, 2, 5, 4]
    assert links["length_m"].tolist() == [1, 1, 5, 5, 5, 5]
    assert links["surface"].tolist() == [2, 2, 1, 1, 3, 3]


def test_nodes_keep_their_order_and_know_their_links():
    nodes = graph().nodes
    assert nodes[["x", "y"]].tolist() == POINTS
    assert nodes["first_link"].tolist() == [0, 1, 2, 3, 5, 6]
    assert nodes["link_count"].tolist() == [1, 1, 1, 2, 1, 0]


def test_the_foot_of_a_bridge_is_on_the_ground():
    assert graph().nodes["level"].tolist() == [0, 0, 0, 0, 1, 0]


def test_components_are_numbered_from_the_longest():
    assert graph().nodes["component"].tolist() == [1, 1, 0, 0, 0, 2]
