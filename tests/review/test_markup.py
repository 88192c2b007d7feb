"""Changes that leave a page's words alone, and that a reader still sees."""

import markdown
import pytest

from ashcore.pages.model.latex import Typesetter
from ashcore.review.pages.page import Page
from ashcore.review.pages.page_changes import page_changes


def changes(old, new):
    pages = (Page("a.md", "a.html", html.encode(), lambda _: None) for html in (old, new))
    found = (line for change in page_changes(*pages) for line in change.lines)
    return [(part.old, part.new) for line in found for part in line if part.old != part.new]


@pytest.mark.parametrize(
    ("old", "new", "was", "now"),
    [
        (
            "1. a\n    - b",
            "1. a\n2. b",
            "in a list at level 2, in a numbered list",
            "in a numbered list",
        ),
        ("??? note\n    b", "??? note\n\nb", "in a folded note box", "plain"),
        ("!!! tip\n    a\n\nb", "!!! tip\n    a\n\n    b", "plain", "in a tip box"),
        ("> b", "- b", "in a quotation", "in a list"),
    ],
)
def test_a_move_into_or_out_of_a_list_or_a_box(old, new, was, now):
    pages = (
        markdown.markdown(t, extensions=["admonition", "pymdownx.details"]) for t in (old, new)
    )
    assert changes(*pages) == [(was, now)]


def test_formulas_that_look_different_differ():
    marks = ["overline", "underline", "cancel", "boxed", "mathrm", "mathbf", "hat", "color{red}"]
    written = ["x", r"\frac xy", r"{x \atop y}", *(f"\\{each}{{x}}" for each in marks)]
    made = {each: Typesetter({}).mathml(each, False) for each in written}
    assert [(a, b) for a in made for b in made if not changes(made[a], made[b])] == [
        (a, a) for a in made
    ]


def test_a_cell_beside_one_that_spans_rows_keeps_its_column():
    rows = '<tr><th rowspan="2">treated<th>f<td>3<td>7<tr><th>m<td>4<td>{}'
    html = f"<table><thead><tr><th>group<th>sex<th>height<th>weight<tbody>{rows}</table>"
    pages = (Page("a.md", "a.html", html.format(n).encode(), lambda _: None) for n in (8, 9))
    [change] = page_changes(*pages)
    assert "".join(part.new for part in change.lines[0]).endswith("treated, sex m: weight 9")
