from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from ashcore.charts import graph
from tests.charts import gallery

NODE = st.integers(0, 11)


def boxes(svg):
    return {
        box.get("data-value"): [float(box.get(name)) for name in ("x", "y", "width", "height")]
        for box in svg.findall("rect[@data-value]")
    }


def arrows(svg):
    return {(a.get("data-source"), a.get("data-target")): a for a in svg.findall("*[@data-source]")}


@settings(max_examples=60)
@given(st.lists(st.tuples(NODE, NODE, st.sampled_from(["", "go"])), max_size=24))
def test_any_graph_shows_every_edge_and_keeps_its_boxes_apart(edges):
    svg = graph(edges)
    placed = boxes(svg)
    assert set(arrows(svg)) == {(str(source), str(target)) for source, target, _ in edges}
    for (x1, y1, w1, h1), (x2, y2, w2, h2) in combinations(placed.values(), 2):
        assert x1 + w1 <= x2 or x2 + w2 <= x1 or y1 + h1 <= y2 or y2 + h2 <= y1
    assert all(0 <= x <= float(svg.get("width")) - width for x, _, width, _ in placed.values())
    for (source, target), arrow in arrows(svg).items():
        leads_up = placed[target][1] < placed[source][1]
        assert leads_up == ("stroke-dasharray" in arrow.attrib)


def test_the_first_node_leads_and_nodes_may_stand_alone_or_have_other_text():
    svg = graph([("a", "b"), ("b", "a")], nodes={"b": "Start", "c": "Alone"})
    placed = boxes(svg)
    assert placed["b"][1] < placed["a"][1] and "c" in placed
    assert {label.text for label in svg.iter("text")} == {"Start", "Alone", "a"}


def test_parallel_edges_share_an_arrow_and_its_label():
    svg = graph([("a", "b", "x"), ("a", "b", "y"), ("a", "b", "x")])
    assert [arrow.findtext("title") for arrow in arrows(svg).values()] == ["x, y"]


def test_crossings_that_can_be_avoided_are():
    placed = boxes(graph([("a", "y"), ("b", "x")], nodes=["a", "b", "x", "y"]))
    assert (placed["a"][0] < placed["b"][0]) == (placed["y"][0] < placed["x"][0])


def test_story_maps_and_wide_fans_keep_to_the_width_of_other_charts():
    assert {gallery.story(40, seed).get("width") for seed in range(8)} == {"480"}
    assert graph([("hub", f"scene {index}") for index in range(20)]).get("width") == "480"
