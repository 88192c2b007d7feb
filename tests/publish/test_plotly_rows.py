"""A Plotly figure without its rows is held to what Plotly itself computes from them."""

import functools
import itertools
import json
import random
from importlib.resources import files

import pandas
import plotly.express as px
import plotly.graph_objects as go
import pytest

from ashcore.results.redaction.plotly_rows import without_undrawn_rows

COMPUTED = """async (figure) => {
    const box = await Plotly.newPlot(document.createElement("div"), figure);
    const fields = {
        histogram: (bar) => bar.s ? [bar.p, bar.s] : [],
        histogram2d: (grid) => [grid.x, grid.y, grid.z.flat().map((each) => each ?? 0)],
        pie: ({ label, v, color, trace, total }) =>
            [label, trace.hovertemplate.includes("%{value") ? v : v / total, color],
        box: (b) => [b.pos, b.q1, b.med, b.q3, b.min, b.max,
                     b.trace.boxpoints ? [b.lf, b.uf, b.pts2.map((point) => point.v)] : [],
                     b.trace.boxmean ? [b.mean, b.sd] : []],
    };
    return box.calcdata.map((all) => {
        const trace = all[0].trace;
        const parts = all.toSorted((a, b) => a.pos - b.pos || 0);
        return parts.map((each) => fields[trace.type]({ ...each, trace, total: all[0].vTotal }));
    }).flat(Infinity);
}"""


@pytest.fixture(autouse=True)
def plain_template(monkeypatch):
    """Plotly spends most of its time on the default template, which holds only styles."""
    monkeypatch.setattr(px.defaults, "template", "none")


@pytest.fixture(scope="module")
def in_plotly(shared_browser):
    """Calls a script with a figure's JSON, in one page that has loaded Plotly."""
    page = shared_browser.new_page()
    page.add_script_tag(path=files("plotly") / "package_data/plotly.min.js")

    @functools.cache
    def call(script, text):
        # Playwright passes text much faster than it passes a large value.
        return page.evaluate(f"(text) => ({script})(JSON.parse(text))", text)

    return lambda script, text: call(script, json.dumps(json.loads(text)))


def figures(chance):
    scale, count = chance.choice([0.5, 1, 40, 5000]), chance.choice([25, 40, 301])
    pay = [chance.lognormvariate(0, 0.7) * scale for _ in range(count)]
    frame = pandas.DataFrame({"pay": [round(each, chance.choice([0, 3])) for each in pay]})
    frame["age"] = [chance.randrange(20, 20 + chance.choice([4, 45])) for _ in pay]
    frame["team"], frame["site"] = chance.choices("abc", k=count), chance.choices("xy", k=count)
    frame.loc[0, "pay"] = chance.choice([None, 1.0])
    x, colour = chance.choice(["pay", "age"]), chance.choice([None, "site"])
    function = chance.choice(["sum", "avg", "min", "max"])
    yield px.histogram(frame, x=x, color=colour, nbins=chance.choice([None, 5, 30]))
    yield px.histogram(frame, y=x, color=colour, barmode="overlay", histnorm="percent")
    yield px.histogram(frame, x="age", y="pay", histfunc=function, facet_col="site")
    yield px.histogram(frame, x="team", y=chance.choice([None, "pay"]), color=colour)
    yield px.histogram(frame, x=x, cumulative=True).update_traces(xbins={"start": 0, "size": scale})
    yield px.histogram(frame, x=x, color=colour, marginal="box")
    yield go.Figure([go.Box(y=pay), go.Box(y=frame["age"]), go.Box(y=pay, name="named")])
    yield px.density_heatmap(frame, x="age", y=chance.choice(["pay", "team"]))
    yield px.pie(frame, names="team", values=chance.choice([None, "pay"]), color="team")
    method = chance.choice(["linear", "exclusive", "inclusive"])
    yield px.box(frame, x="team", y=x, color=colour).update_traces(quartilemethod=method)
    yield px.box(frame, x=x, points=chance.choice([False, "outliers"])).update_traces(boxmean="sd")


def test_plotly_draws_the_same_without_the_rows(in_plotly):
    for seed in range(7):
        for at, figure in enumerate(figures(random.Random(seed))):
            text = figure.update_layout(template="none").to_json()
            summary = without_undrawn_rows(text)
            whole, ours = (in_plotly(COMPUTED, each) for each in (text, summary))
            assert whole
            assert ours == pytest.approx(whole), (seed, at)


def test_the_order_of_the_rows_does_not_show():
    pay = [91, 12, 55, 33, 12, 400]
    for draw in (px.histogram, px.box, lambda x: px.density_heatmap(x=x, y=x)):
        one, other = (without_undrawn_rows(draw(x=x).to_json()) for x in (pay, sorted(pay)))
        assert one == other


def test_a_site_has_no_row_that_a_chart_does_not_draw(book):
    page = """
        ```{python}
        #| echo: false
        import plotly.graph_objects as go
        pay = [10001, 10002, 10003, 10004, 10005, 10006, 10007, 10008, 10009, 10011, 10012]
        pie = go.Figure(go.Pie(labels=["a"] * 11, values=pay))
        go.Figure(go.Box(y=pay)).show()
        go.Figure(go.Histogram(x=pay, xbins={"size": 500}))
        ```

        {{ pie }}

        {{ figure(pie, caption="Pay") }}
    """
    book.write("docs/index.md", page)
    book.build("--strict")
    published = b"".join(data for name, data in book.files().items() if "plotly.min" not in name)
    assert (b"110068" in published, b"10002" in published) == (True, False)
    assert book.ashcore("verify", "site").returncode == 0
    book.replace("docs/index.md", "go.Box", "go.Violin")
    assert "docs/index.md:2: a Plotly violin plot would publish every row" in book.failed_build()
    book.settings("publish: all")
    book.build("--strict")


def test_a_detail_of_one_row_is_published_only_where_it_is_shown():
    frame = pandas.DataFrame({"team": [*"aaaaaaab"], "pay": [1, 2, 2, 2, 2, 3, 90, 4]})
    frame["name"], frame["floor"] = [f"person{at}" for at in range(8)], "upstairs"
    hidden = {"hover_data": {"name": False, "floor": True}}
    for figure, people in [
        (px.pie(frame, "team", "pay", hover_name="name", hover_data=["name", "floor"]), [7]),
        (px.box(frame, y="pay", **hidden), []),
        (px.scatter(frame, y="pay", **hidden), []),
        (px.scatter(frame, y="pay", animation_frame="team", **hidden), []),
        (px.scatter(frame, y="pay", hover_data=["name", "floor"]), [*range(8)]),
    ]:
        text = without_undrawn_rows(figure.to_json())
        assert [at for at in range(8) if f"person{at}" in text] == people
        assert "upstairs" in text


SEEN = """async (figure) => {
    const box = document.body.appendChild(document.createElement("div"));
    await Plotly.newPlot(box, { ...figure, layout: { ...figure.layout, template: {} } });
    let seen = box.textContent;
    const { hovermode, xaxis, yaxis } = box._fullLayout;
    if (hovermode && !box._context.staticPlot)
        Plotly.Fx.hover(box, { xpx: xaxis.l2p(1), ypx: yaxis.l2p(3) }, "xy");
    seen += box.textContent;
    box.remove();
    return seen;
}"""


def test_a_name_stays_exactly_if_plotly_shows_it(in_plotly):
    frame = pandas.DataFrame({"name": ["person0", "person1"], "x": [1, 2], "y": [3, 4], "year": 1})
    edits = [
        lambda figure: None,
        lambda figure: figure["data"][0].update(hovertemplate="%{y} g"),
        lambda figure: figure["data"][0].update(hovertemplate=None),
        lambda figure: figure["data"][0].update(hovertemplate=None, hoverinfo="skip"),
        lambda figure: figure["data"][0].update(
            hovertemplate=None, hoverinfo="x+y", mode="markers"
        ),
        lambda figure: figure["data"][0].update(hovertemplate="%{y}", textposition="none"),
        lambda figure: figure["data"][0].update(visible=False),
        lambda figure: figure["layout"].update(hovermode=False),
        lambda figure: figure.update(config={"staticPlot": True}),
    ]
    verdicts = set()
    for draw in (px.scatter, px.bar):
        for field in ("hover_name", "hover_data", "text", "animation_group"):
            drawn = draw(frame, "x", "y", **{field: "name"}).to_json()
            for at, edit in enumerate(edits):
                edit(figure := json.loads(drawn))
                text = without_undrawn_rows(given := json.dumps(figure))
                seen, ours = (in_plotly(SEEN, each) for each in (given, text))
                assert ("person" in text) == ("person" in seen) == ("person" in ours), (field, at)
                verdicts.add("person" in text)
    assert verdicts == {True, False}


def test_a_category_or_a_series_keeps_its_name_exactly_if_plotly_shows_it(in_plotly):
    frame = pandas.DataFrame({"name": ["person2", "person1", "person0"], "x": [0, 1, 2]})
    frame["y"] = [1, 3.02, 4]  # the pointer is put at (1, 3)
    charts = [
        px.bar(frame, "name", "y").update_xaxes(categoryorder="category ascending"),
        px.scatter(frame, "name", "y"),
        px.scatter(frame, "x", "y", color="name"),
        px.bar(frame, "x", "y", color="name"),
    ]
    labels = [
        lambda figure: figure,
        lambda figure: figure.update_xaxes(showticklabels=False),
        lambda figure: figure.update_xaxes(visible=False).update_layout(showlegend=False),
        lambda figure: figure.update_traces(showlegend=False),
        lambda figure: figure.update_xaxes(tickvals=[0, 1, 2], ticktext=[*"ABC"]),
        lambda figure: figure.update_xaxes(tickvals=frame["name"], ticktext=[*"ABC"]),
        lambda figure: figure.update_xaxes(labelalias=dict(zip(frame["name"], "ABC", strict=True))),
        lambda figure: figure.update_traces(name="A"),
    ]
    tooltips = [
        lambda figure: figure,
        lambda figure: figure.update_layout(hovermode=False),
        lambda figure: figure.update_traces(hoverinfo="skip", hovertemplate=None),
        lambda figure: figure.update_traces(hoverinfo="y", hovertemplate=None),
        lambda figure: figure.update_traces(hovertemplate="%{y}<extra></extra>"),
    ]
    verdicts = set()
    for at, (chart, label, tooltip) in enumerate(itertools.product(charts, labels, tooltips)):
        given = tooltip(label(go.Figure(chart))).update_layout(template="none").to_json()
        text = without_undrawn_rows(given)
        seen, ours = (in_plotly(SEEN, each) for each in (given, text))
        assert (("person" in text), ours) == (("person" in seen), seen), (at, seen)
        verdicts.add("person" in text)
    assert verdicts == {True, False}


def test_a_pie_without_labels_publishes_no_names():
    pie = px.pie(names=["person0", "person1"], values=[1, 2]).update_layout(hovermode=False)
    assert "person" in without_undrawn_rows(pie.to_json())
    assert "person" not in without_undrawn_rows(pie.update_layout(showlegend=False).to_json())


def test_parallel_categories_are_published_as_totals():
    frame = pandas.DataFrame({"team": [*"abaab"], "site": [*"xyxyy"]})
    (trace,) = json.loads(without_undrawn_rows(px.parallel_categories(frame).to_json()))["data"]
    paths = zip(*(each["values"] for each in trace["dimensions"]), trace["counts"], strict=True)
    assert [*paths] == [("a", "x", 2), ("b", "y", 2), ("a", "y", 1)]


def test_an_axis_keeps_only_the_categories_within_its_data(in_plotly):
    order = {"x": ["person0", "a", "between", "b", "person1"]}
    given = px.bar(x=["a", "b"], y=[1, 2], category_orders=order).to_json()
    text = without_undrawn_rows(given)
    assert "person" not in text
    assert in_plotly(SEEN, text) == in_plotly(SEEN, given)


def test_boxes_that_are_sorted_by_value_keep_their_order(in_plotly):
    drawn = "(await Plotly.newPlot(document.createElement('div'), figure))"
    order = f"async (figure) => {drawn}._fullLayout.xaxis._categories"
    boxes = px.box(x=[*"AAABBBCCC"], y=[4, 5, 6, 1, 2, 30, 3, 7, 8], template="none")
    for measure in ("median", "mean", "min", "max", "total", "geometric mean"):
        for direction in ("ascending", "descending"):
            text = boxes.update_xaxes(categoryorder=f"{measure} {direction}").to_json()
            whole, ours = (in_plotly(order, each) for each in (text, without_undrawn_rows(text)))
            assert ours == whole, (measure, direction)


@pytest.mark.parametrize(
    ("style", "layout", "is_shown"),
    [
        ({}, {}, True),
        ({"hoverinfo": "label+percent"}, {}, False),
        ({"hoverinfo": "skip", "textinfo": "value"}, {}, True),
        ({"hovertemplate": "%{percent}"}, {}, False),
        ({"hovertemplate": "%{percent}", "texttemplate": "%{value:,}"}, {}, True),
        ({}, {"hovermode": False}, False),
    ],
)
def test_a_pie_keeps_its_amounts_only_if_it_writes_them_out(style, layout, is_shown):
    figure = go.Figure(go.Pie(labels=["a", "b"], values=[7131, 21393], **style), layout)
    [pie] = json.loads(without_undrawn_rows(figure.to_json()))["data"]
    assert pie["values"] == ([7131, 21393] if is_shown else [0.25, 0.75])
