"""Objects that draw themselves, returned by a function, in a browser with no network."""

from tests.books import MATERIAL_CONFIG, Book

ANALYSIS = """
class Card:
    def _repr_html_(self):
        return "<b id='card'>drawn</b>"

frame = pandas.DataFrame({"x": [1, 2], "y": [3, 5]})
return {
    "card": Card(), "text": "<b>plain</b>", "z": 1 + 2j,
    "plotly": plotly.graph_objects.Figure(plotly.graph_objects.Bar(y=[3, 5])),
    "altair": altair.Chart(frame).mark_bar().encode(x="x", y="y"),
}
"""


def test_they_show_offline_and_verify(tmp_path, browser):
    book = Book(tmp_path, MATERIAL_CONFIG + "use_directory_urls: false\n")
    book.analysis("a", ANALYSIS, top="import altair, pandas, plotly.graph_objects")
    book.write(
        "s.py",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\nplt.savefig('s.svg')",
    )
    book.write("config/analyses/s.yml", "script: s.py")
    shown = ["a.card", "a.text", "a.z", "a.plotly", "figure(a.altair, caption='Bars')", "s.figure"]
    book.write("docs/index.md", "\n\n".join(f"{{{{ {each} }}}}" for each in shown))
    book.build("--strict")
    assert "line2d" in book.read("s.svg")
    page = browser.new_page()
    page.goto((book.site / "index.html").as_uri())
    page.wait_for_selector(".ash-plotly .bars path")
    assert page.inner_text("#card") == "drawn"
    assert page.locator(".ash-value").all_inner_texts() == ["<b>plain</b>", "1+2j"]
    assert page.locator(".ash-picture > svg").count() == 2
    assert page.locator(".ash-number").all_inner_texts() == ["Figure 1.", "Figure 2.", "Figure 3."]
    done = book.ashcore("verify", "site")
    assert done.returncode == 0, done.log


def test_a_table_keeps_its_number_unless_it_gets_another_caption(book):
    book.analysis("a", "return {'t': Table(['x'], [[1]])}", top="from ashcore import Table")
    shown = ['caption="A", label="tbl-a"', 'caption="B"', 'caption="B"']
    book.write("docs/index.md", "\n\n".join(f"{{{{ table(a.t, {each}) }}}}" for each in shown))
    book.build("--strict")
    numbers = [each.text.strip(". ") for each in book.page().select("figcaption .ash-number")]
    assert numbers == ["Table 1", "Table 2", "Table 2"]
