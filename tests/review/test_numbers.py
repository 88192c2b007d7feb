"""`ashcore numbers`: which typed numbers are computed, which have drifted, and `--fix`."""

import json

import pytest

from ashcore.pages.parse.typed_numbers import typed_numbers
from tests.books import PLAIN_CONFIG, Book
from tests.pages.test_notebooks import code, prose

CELLS = """
```{python}
import pandas as pd
share, revenue, loss, staff, three = 0.42713, 3_214_000.5, -17.256, 1234, 3
twin_a = twin_b = 8.6621
pay = pd.DataFrame({"mean": [51.37, 64.82]}, index=["north", "south"])
```

```{python}
#| fig-cap: The 1234 staff
print(f"ratio {share * 7:.3f}")
```
"""
TAGS = {
    "The share is 42.7%.": "{{ share | percent(1) }}",
    "The share is 42.7 per cent.": "{{ (100 * share) | fixed(1) }}",
    "份额为42.7%。": "{{ share | percent(1) }}",
    "Revenue was \\$3.2 million.": "{{ (revenue / 1e6) | fixed(1) }}",
    "收入为321.4万元。": "{{ (revenue / 1e4) | fixed(1) }}",
    "It has 1,234 staff.": "{{ staff | grouped }}",
    "It has about 1,200 staff.": "{{ staff | significant(2) | grouped }}",
    "The loss is -17.26.": "{{ loss | fixed(2) }}",
    "It fell by 17.26.": "{{ (-loss) | fixed(2) }}",
    "So $s \\approx 0.427$.": "{{ live(share | fixed(3)) }}",
    "The south's mean is 64.8.": "{{ pay.loc['south', 'mean'] | fixed(1) }}",
    "The ratio is 2.990.": "{{ (share * 7) | fixed(3) }}",
}
OTHERS = {"There are 3 ways.": "ambiguous", "It is 8.66.": "ambiguous", "Or 99.13.": "unmatched"}


def numbers(book, *options):
    done = book.ashcore("numbers", "--json", *options)
    assert done.stdout, done.log
    return json.loads(done.stdout)["numbers"]


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("typed"))
    book.settings("math: true")
    text = "\n\n".join([CELLS, *TAGS, *OTHERS, "`1234` in code"])
    book.write("docs/index.md", b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    book.commit()
    return book


def test_each_number_gets_its_status_and_tag(typed):
    caption, *found = numbers(typed)
    assert (caption["place"], caption["tag"]) == ("docs/index.md:10", "{{ staff }}")
    assert [each.get("tag") for each in found[: len(TAGS)]] == [*TAGS.values()]
    assert [each["status"] for each in found[len(TAGS) :]] == [*OTHERS.values()]
    assert found[-2]["candidates"] == ["{{ twin_a | fixed(2) }}", "{{ twin_b | fixed(2) }}"]


def test_fix_changes_only_the_numbers_and_refuses_uncommitted_work(typed):
    path = typed.root / "docs/index.md"
    before = path.read_bytes()
    path.write_bytes(before + b"\r\nMore")
    refused = typed.ashcore("numbers", "--fix")
    assert (refused.returncode, path.read_bytes()) == (2, before + b"\r\nMore")
    path.write_bytes(before)
    typed.build()
    text = typed.text()
    fixed = [each for each in numbers(typed, "--fix") if each["fixed"]]
    after = path.read_bytes()
    typed.build()
    assert (typed.text(), len(fixed)) == (text, len(TAGS) + 1)
    for each in fixed:
        after = after.replace(each["tag"].encode(), each["text"].encode(), 1)
    assert after == before
    typed.git("checkout", ".")


def test_since_and_diff_start_with_what_has_drifted(typed):
    typed.replace("docs/index.md", "0.42713", "0.5")
    drifted = [each for each in numbers(typed, "--since", "HEAD") if each["status"] == "drifted"]
    assert [each["now"] for each in drifted] == ["50.0%", "50.0", "50.0%", "0.500", "3.500"]
    for command in (["numbers", "--since"], ["diff"]):
        report = typed.ashcore(*command, "HEAD").stdout
        assert "The share is [42.7% → 50.0%]." in report.split("\n\n")[1]
    assert typed.ashcore("numbers", "--since", "HEAD").returncode == 1
    assert "<del>42.7%</del>" in typed.ashcore("numbers", "--since", "HEAD", "--markdown").stdout
    typed.git("checkout", ".")


@pytest.mark.parametrize(
    "text",
    [
        "In 2014 and the 1990s, on 3 March or 2020-01-02 at 10:30",
        "a 45-degree line, the 3rd one, COVID-19 and p0",
        "Python 3.11, version 2.4.1, Section 4.2, Figure 3 and 第3章的图2，2019年",
        "pages 71-78, Tables 2–3, May 5-7, 1971-78, Model 2, a Type 1 error, CO<sub>2</sub>, R^2",
    ],
)
def test_dates_names_and_references_are_not_listed(text):
    assert not [*typed_numbers(text, [], [])]


def test_a_name_with_another_value_has_drifted_unless_it_is_supposed(book):
    book.settings("math: true")
    texts = ["We set $\\beta = 0.95$.", "If $\\beta = 0.5$, no.", "We take rate = 5%."]
    book.write("docs/index.md", "\n\n".join(["```{python}\nβ, rate = 0.96, 0.05\n```", *texts]))
    found = [(each["status"], each.get("now")) for each in numbers(book)]
    assert found == [("drifted", "0.96"), ("unmatched", None), ("matches", None)]


def test_a_notebook_drifts_from_its_stored_outputs_and_keeps_its_json(tmp_path):
    book = Book(tmp_path, f"{PLAIN_CONFIG}nav: [n.ipynb]\n")
    stored = [{"output_type": "execute_result", "data": {"text/plain": ["np.float64(0.3127)"]}}]
    cells = [code("total = 7391\n5 / 9") | {"outputs": stored}]
    cells.append(prose(['Caf\u00e9 😀 "x"\n', "It is 0.31, of a total of 7391."]))
    text = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=3)
    book.write("docs/n.ipynb", text.encode())
    drifted, _ = numbers(book, "--fix")
    assert (drifted["place"], drifted["now"]) == ("docs/n.ipynb: cell 2, line 2", "0.56")
    assert book.read("docs/n.ipynb") == text.replace("of 7391", "of {{ total }}")


@pytest.mark.parametrize(("name", "fence"), [("a.qmd", "```{python}"), ("a.md", "```{code-cell}")])
def test_fix_edits_an_included_file_and_takes_back_what_reads_otherwise(book, name, fence):
    book.settings("dialect: myst")
    include = "{{< include _b.md >}}" if name == "a.qmd" else "```{include} _b.md\n```"
    cells = f"{fence}\nmean = 4.2718\nxs = iter([77.125, 3])\ndef f(): return next(xs)\nf()\n```"
    book.write(f"docs/{name}", f"# A\n\n{cells}\n\n{include}\n")
    book.write("docs/_b.md", "It gave 77.125.\n\n| a | b |\n|-|-|\n| mean | 4.27 |\n")
    assert [each["fixed"] for each in numbers(book, "--fix")] == [False, True]
    assert book.read("docs/_b.md").endswith(
        "77.125.\n\n| a | b |\n|-|-|\n| mean | {{ mean | fixed(2) }} |\n"
    )


def test_no_private_value_or_name_is_reported(book):
    cell = "pay = {n: float(p) for n, p in map(str.split, open('../out/pay.txt'))}\n"
    cell += "mean = sum(pay.values()) / 2"
    book.write("out/pay.txt", "Zed 4817.5\nYan 1000")
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\nTop pay is 4817.5, and mean = 25.")
    book.commit()
    said = "".join(book.ashcore("numbers", *each).stdout for each in ([], ["--json"], ["--fix"]))
    assert '"drifted"' in said
    assert "Zed" not in said + book.read("docs/index.md")
    assert "2909" not in said


def test_a_page_whose_code_fails_is_not_passed(book):
    book.write("docs/index.md", "```{python}\n1 / 0\n```\n\nIt is 4.5.")
    done = book.ashcore("numbers")
    assert done.returncode == 1
    assert "docs/index.md: its code gave no result" in done.stdout
    assert book.ashcore("numbers", "indx.md").returncode == 2


def test_the_warning_gives_the_tag(book):
    book.settings("typed_numbers: true, math: true")
    book.write("docs/index.md", "```{python}\nk = 2.7183\n```\n\nA 45-degree $k = 2.72$, $j = 3$.")
    (warning,) = [line for line in book.build().log.splitlines() if "WARNING" in line]
    assert warning.endswith("the number 2.72 is typed; write {{ live(k | fixed(2)) }}")


def test_chance_matches_other_meanings_and_moved_items_are_left_alone(book):
    cell = "import pandas as pd\ntallest, n, sizes = 193, 500, [1234, 5678, 9123]\n"
    cell += "a = pd.DataFrame({'state': ['Ohio', 'Texas'], 'area': [44828, 268601]})"
    texts = ["The United Nations has 193 members.", "Smith had n = 85.", "For n = 30 it is good."]
    texts += ["One size is 5,678.", "Texas has an area of 268,601."]
    book.write("docs/index.md", "\n\n".join([f"```{{python}}\n{cell}\n```", *texts]))
    book.commit()
    book.replace("docs/index.md", "[1234, 5678", "[777, 1234, 5690")
    *others, texas = numbers(book, "--since", "HEAD", "--fix", "--allow-dirty")
    assert {each["status"] for each in others} <= {"ambiguous", "unmatched"}
    assert texas["fixed"]
    book.replace(
        "docs/index.md", "'Ohio', 'Texas'], 'area': [", "'X', 'Ohio', 'Texas'], 'area': [1, "
    )
    book.build()
    assert book.text().endswith("Texas has an area of 268,601.")


def test_a_cell_of_an_analysiss_table_is_found_by_its_row(book):
    table = "Table(['state', 'area'], [['Ohio', 44828], ['Texas', 268601]])"
    book.analysis("a", f"return {{'t': {table}}}", top="from ashcore.results import Table")
    book.write("docs/index.md", "{{ a.t }}\n\nTexas has 268,601.")
    (texas,) = numbers(book, "--fix")
    assert texas["fixed"]
    assert "'Texas'" in texas["tag"]


def test_bounds_suppositions_and_other_peoples_values_neither_match_nor_drift(book):
    cell = (
        "mu, growth, n_trials = 3.7, 0.083, 1500\nmedians = [3.70, 3.74]\nprint(sum(medians) / 2)"
    )
    texts = ["The medians are higher than 3.7 kg.", "The medians are near 3.7."]
    texts += ["If growth = 0.1, more.", "Last year, growth = 0.061.", "It is 1,500 metres high."]
    book.write("docs/index.md", "\n\n".join([f"```{{python}}\n{cell}\n```", *texts]))
    book.commit()
    assert {each["status"] for each in numbers(book)} <= {"ambiguous", "unmatched"}
    book.replace(
        "docs/index.md", "0.083, 1500\nmedians = [3.70, 3.74]", "0.03, 2000\nmedians = [3.8, 4]"
    )
    assert "drifted" not in {each["status"] for each in numbers(book, "--since", "HEAD")}


def test_an_estimate_is_not_taken_for_a_bound_of_its_interval(book):
    cells = "```{python}\nefficacy, mean, n = 0.6708, 178, 21911\n```\n\n"
    cells += "```{python}\n[0.612, 0.724]\n```\n\n```{python}\n[176.7, 179.3]\n```\n\n"
    texts = "The efficacy is 0.67, CI [0.61, 0.72].\n\nIt is 177, CI [176, 178].\n\nOf 21 911."
    book.write("docs/index.md", cells + texts)
    book.commit()
    found = {each["text"]: each["status"] for each in numbers(book)}
    assert "matches" not in (found["177"], found["178"])
    assert found["21 911"] == "matches"
    book.replace("docs/index.md", "0.6708", "0.6114")
    book.replace("docs/index.md", "0.612, 0.724", "0.54, 0.672")
    assert numbers(book, "--since", "HEAD")[0]["now"] == "0.61"


def test_a_cell_that_now_shows_something_else_has_moved_nothing(book):
    cells = ["def f(n): return n / 7", "f(3)", "f(2)"]
    fences = "".join(f"```{{python}}\n{each}\n```\n\n" for each in cells)
    book.write("docs/index.md", f"{fences}They are 0.429 and 0.286.")
    book.commit()
    book.replace("docs/index.md", "f(3)", "1 - f(3)")
    book.replace("docs/index.md", "f(2)", "f(5)")
    assert [each.get("now") for each in numbers(book, "--since", "HEAD")] == [None, "0.714"]


def test_a_chance_that_may_be_a_complement_is_ambiguous(book):
    cell = "test = {'condition': 0.95, 'no condition': 0.05}\ntest"
    text = "If you do not have the condition, the test is negative 95% of the time."
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\n{text}")
    assert numbers(book)[0]["status"] == "ambiguous"


def test_no_tag_is_given_for_a_value_that_the_variable_takes_only_further_down(book):
    cells = [f"```{{python}}\nm = {each}\n```" for each in (199.37, 7.2656)]
    book.write("docs/index.md", "\n\nIt is about 7.27.\n\n".join(cells))
    assert numbers(book)[0]["tag"] is None


def test_a_round_number_is_not_linked_to_a_length_that_its_sentence_does_not_name(book):
    cell = "```{python}\nimport pandas as pd\ngrid = pd.DataFrame({1: [True] * 2500})\n```"
    book.write("docs/index.md", f"{cell}\n\nA house of 2,500 square feet.\n\nOur grid has 2,500.")
    assert [each["status"] == "matches" for each in numbers(book)] == [False, True]


def test_a_minimum_a_usual_level_and_a_second_value_are_left_alone(book):
    cell = "sleep, level, n, alpha, phi = [7.031, 4.842, 6.517], 0.95, 15, 0.05, 0.913"
    texts = ["The minimum sleep was 4.842.", "By default the level of confidence is 95%."]
    texts += ["With n = 15 in one class and n = 18 in the other.", "Ito (2004) has alpha = 0.82."]
    texts += [r"Try $x \in \{0.863, 0.913\}$."]
    book.write("docs/index.md", "\n\n".join([f"```{{python}}\n{cell}\n```", *texts]))
    book.commit()
    found = {each["text"]: each["status"] for each in numbers(book)}
    assert [found[each] for each in ("4.842", "95%", "0.913")] == ["ambiguous"] * 3
    book.replace("docs/index.md", "4.842, 6.517], 0.95", "5.9, 4.842], 0.99")
    assert "drifted" not in {each["status"] for each in numbers(book, "--since", "HEAD")}


def test_a_tie_gives_both_new_values_and_a_loops_last_value_is_no_source(book):
    cell = "a, b = 0.48137, 0.48137\nfor x in (1.5, 42120.04):\n    pay = x"
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\nIt is 0.481. One has 42120.04.")
    book.commit()
    book.replace("docs/index.md", "0.48137, 0.48137", "0.55, 0.42")
    tie, last = numbers(book, "--since", "HEAD")
    assert (tie["now"], tie["tag"], last["status"]) == ("0.550 or 0.420", None, "ambiguous")


def test_the_end_of_a_range_around_a_value_is_only_offered(book):
    cell = "```{python}\ndifference_in_means = 14.6\ndifference_in_means\n```"
    texts = [f"The difference in means is {each} cm." for each in ("14–15", "14 to 15", "about 15")]
    book.write("docs/index.md", "\n\n".join([cell, *texts]))
    found = [each["status"] for each in numbers(book) if each["text"] == "15"]
    assert found == ["ambiguous", "ambiguous", "matches"]


def test_other_peoples_figures_prices_levels_and_anchors_are_left_alone(book):
    cell = (
        "r2, n_train, test_size, alpha, mean_sales, depth = 0.81187, 150, 0.25, 0.5, 15.1305, 0.4"
    )
    texts = ["Smith (2019) found an R2 of 0.81.", "A train ticket costs 150 dollars."]
    texts += ["By default it uses test_size = 0.25.", "Setting alpha = 0 gives least squares."]
    texts += ["At the significance level alpha = 0.05 it holds.", "## Mean sales of 15.13"]
    book.write("docs/index.md", "\n\n".join([f"```{{python}}\n{cell}\n```", *texts]))
    book.commit()
    assert [each["text"] for each in numbers(book) if each["status"] in ("matches", "drifted")] == [
        "15.13"
    ]
    book.ashcore("numbers", "--fix")
    assert book.git("status", "--short") == ""
    book.replace("docs/index.md", "## Mean sales of 15.13", "We use depth = 2.")
    assert [each["now"] for each in numbers(book) if each["status"] == "drifted"] == ["0.40"]


def test_a_short_number_with_another_name_or_far_away_or_padded_is_another_quantity(book):
    filler = "Words and more words.\n\n" * 150
    texts = ["Use the slope field at $t=1.5$.", "| $k$ |\n|--|\n| 0.100000 |"]
    texts += ["An estimate of the best value is $\\omega = 1.25$."]
    cell = "h, step, rate, sizes = 1, 0.25, 0.35, [0.2, 0.1, 0.05]\nslope = 1 + h / 2\nomega = 1.24"
    texts += [f"```{{python}}\n{cell}\nk = 0.7\n```", "We take $h=1$.", "The slope is 1.5."]
    texts += [filler + "We use $k=0.7$, a step of 0.25, and rate = 0.35.", "We use $k=0.4$."]
    book.write("docs/index.md", "\n\n".join(texts))
    found = [(each["text"], each["status"]) for each in numbers(book)]
    sure = [each for each in found if each[1] in ("matches", "drifted")]
    assert sure == [("1.5", "matches"), ("0.35", "matches")] and found[0][1] != "matches"


def test_a_private_value_is_given_only_if_the_page_shows_that_very_value(book):
    book.write("out/n.txt", "100")
    hidden = "#| include: false\nrate = 63.4 / int(open('../out/n.txt').read())\nsize = 4.817"
    cells = [f"```{{python}}\n{each}\n```" for each in (hidden, "print(87.1, 'mass', 2.713)")]
    texts = ["The rate is 63.4%.", "The size is 4.817, or {{ size }}.", "The mass is 2.713."]
    book.write("docs/index.md", "\n\n".join([*cells, *texts]).replace("2.713)", "2.712 + 0.001)"))
    book.commit()
    for old, new in (("63.4 /", "87.1 /"), ("= 4.817", "= 5.129"), ("2.712 +", "3.141 +")):
        book.replace("docs/index.md", old, new)
    found = numbers(book, "--since", "HEAD")
    assert [each["now"] for each in found] == [None, "5.129", "3.142"]


def test_a_label_that_a_cell_prints_from_its_code_does_not_drift(book):
    cell = "import pandas as pd\nmoney = pd.Series(range(7, 50))\nmoney.quantile([0.25, 0.75])"
    text = "The range is the quantile at 75% minus the quantile at 25%."
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\n{text}")
    book.commit()
    book.replace("docs/index.md", "0.25, 0.75", "0.2, 0.8")
    assert [each["status"] for each in numbers(book, "--since", "HEAD")] == ["unmatched"] * 2


def test_no_image_link_or_open_bracket_hides_the_numbers_after_it(book):
    texts = ["```{python}\ntotal = 4321\n```", "![](a.png)\n[source](https://example.org/a)"]
    texts += [
        "The total is 4321 coins.",
        "In [0, x) the total is 4321, as [a note](index.md) says.",
    ]
    texts += ["![A [linked](index.md) caption in [0, x)](a.png)"]
    book.write("docs/a.qmd", "\n\n".join(texts))
    book.write("docs/a.png", b"")
    book.write("docs/index.md", "# Home")
    assert [each["status"] for each in numbers(book) if each["text"] == "4321"] == ["matches"] * 2
    book.build()
    assert [each["src"] for each in book.page("a").select("img")] == ["../a.png"] * 2
    assert book.page("a").select_one("figcaption a").text == "linked"


def test_a_value_that_several_solutions_set_is_tied_to_none_but_the_first(book):
    parts = [f"Use $T=200$.\n\n```{{python}}\nT = 200  # {n}\n```" for n in range(3)]
    book.write("docs/index.md", "\n\n".join(parts))
    book.commit()
    assert [each["status"] for each in numbers(book)] == ["matches", "ambiguous", "ambiguous"]
    book.replace("docs/index.md", "200  # 0", "300  # 0")
    found = [each["status"] == "drifted" for each in numbers(book, "--since", "HEAD")]
    assert found == [True, False, False]


def test_an_item_that_leaves_a_tables_preview_has_not_drifted(book):
    cell = "import pandas as pd\navg = [-99.99, *(n + 300.25 for n in range(20_000))]\n"
    cell += "co2 = pd.DataFrame({'Avg': avg})\ndel avg\nco2.head()"
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\nA missing Avg is -99.99.")
    book.commit()
    book.replace(
        "docs/index.md", "co2.head()", "co2 = co2[::-1].reset_index(drop=True)\nco2.head()"
    )
    assert numbers(book, "--since", "HEAD")[0]["status"] != "drifted"
    book.replace("docs/index.md", "-99.99, *", "-7.75, *")
    book.replace("docs/index.md", "co2 = co2[::-1].reset_index(drop=True)\n", "")
    assert numbers(book, "--since", "HEAD")[0]["now"] == "-7.75"


def test_a_number_above_the_code_is_not_taken_for_its_twin_below(book):
    above = "The adjusted score is 0.876.\n\nThe fit on the train set is 0.876.\n\nIt is 87.6%."
    cell = "```{python}\nfit_train = 0.87612\n```"
    book.write("docs/index.md", f"{above}\n\n{cell}\n\nThe score of this model is 0.876.")
    assert [each["status"] for each in numbers(book)] == ["ambiguous", *["matches"] * 3]
    book.commit()
    book.replace("docs/index.md", "0.87612", "0.912")
    found = [each["status"] == "drifted" for each in numbers(book, "--since", "HEAD")]
    assert found == [False, True, True, True]


def test_a_setting_that_libraries_read_makes_no_value_private(book, monkeypatch):
    cell = "import os\nos.environ.get('OMP_NUM_THREADS'), os.environ.get('PAY')\nmean = 3.456"
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\nWe take mean = 1.234.")
    book.commit()
    for variable, now in (("OMP_NUM_THREADS", "3.456"), ("PAY", None)):
        monkeypatch.setenv(variable, "3")
        assert numbers(book)[0]["now"] == now


def test_equal_digits_under_other_labels_or_as_a_percentage_are_other_quantities(book):
    summary = "for k, n in ('fitted', 1), ('adjusted', 2), ('slope', 2): print(k, 1 - n / 1e3)"
    cells = ["r_age, speed, cutoff = 0.99912, 70.71, 15", summary]
    texts = ["The model has 0.999.", "One coefficient is 0.998.", "A wave has 70.7% of its peak."]
    texts += ["A split at cutoff = 12 leaves too few."]
    fences = [f"```{{python}}\n{each}\n```" for each in cells]
    book.write("docs/index.md", "\n\n".join([*fences, *texts]))
    assert [each["status"] for each in numbers(book)] == [*["ambiguous"] * 3, "unmatched"]


def test_no_candidate_tells_a_private_value_that_a_number_equals_by_chance(book):
    book.write("out/n.txt", "87.3")
    cell = "threshold = limit = float(open('../out/n.txt').read())"
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\nIt is 87.3 miles away.")
    book.commit()
    assert numbers(book)[0]["candidates"] == ["a private value"]


def test_the_panel_gives_a_formula_that_was_made_live_with_its_dollars(book):
    book.write("docs/a.qmd", "```{python}\nslope = 2.7183\n```\n\nThe slope is $s = 2.718$.")
    book.write("docs/index.md", "# Home")
    book.ashcore("numbers", "--fix")
    book.build()
    assert '"$s = {{ live(slope | fixed(3)) }}$"' in book.read("site/a/index.html")


def test_a_summarys_heading_and_half_of_a_number_with_a_decimal_comma_do_not_drift(book):
    summary = "def summary(a): print(f'coef [{a / 2} {1 - a / 2}]\\nx 4.1 3.2 5.3')"
    cells = [f"```{{python}}\n{each}\n```" for each in (summary, "summary(0.05)")]
    cells += ["That leaves 2.5% in a tail, and 97.5% below.", "```{python}\ndeposits = 241.04\n```"]
    book.write("docs/index.md", "\n\n".join([*cells, "Deposits were about 241,04."]))
    book.commit()
    book.replace("docs/index.md", "summary(0.05)", "summary(0.1)")
    book.replace("docs/index.md", "241.04", "241.84")
    assert {each["status"] for each in numbers(book, "--since", "HEAD")} == {"unmatched"}


@pytest.mark.parametrize("name", ["a.md", "a.qmd", "myst.md"])
def test_fix_edits_the_very_number_that_matches(book, name):
    book.settings("dialect: myst" if name == "myst.md" else "math: true")
    text = "The $z$ score is $@$. The low was $-2.26$ degrees, or less than $2.26$.\n"
    text += "It is below $2.26$. A $z$ score of $@$ is large."
    fence = "{code-cell}" if name == "myst.md" else "{python}"
    page = f"```{fence}\nz_score = 2.2596\n```\n\n{text}"
    book.write(f"docs/{name}", page.replace("@", "2.26"))
    book.ashcore("numbers", "--fix")
    assert book.read(f"docs/{name}") == page.replace("@", "{{ live(z_score | fixed(2)) }}")


def test_a_far_value_gives_way_to_a_near_one_and_a_formulas_constant_is_left_alone(book):
    book.settings("math: true")
    cells = ["N, intercept, t = 20, 125.956, 2.2547", "pass", "n1, intercept_2 = 20, 125.966"]
    texts = ["The coins have N = 20.", "The intercept is 125.96.", "Divide by $N - 2.25$."]
    texts += ["```{python}\nss_res = 0.9244\n```", "Words. " * 300, "It is 0.92 for therapy."]
    fences = [f"```{{python}}\n{each}\n```" for each in cells]
    book.write("docs/index.md", "\n\n".join([*fences, *texts]))
    assert [each["status"] for each in numbers(book)] == ["ambiguous"] * 4


def test_fix_copies_no_call_that_changes_something_and_links_no_rounding_of_a_quote(book):
    functions = "state = {}\ndef put(r): state['r'] = r\ndef error(r): put(r); return r / 7\n"
    functions += "def ratio(r): return r / 7\nspeed = 86.41527"
    fences = [f"```{{python}}\n{each}\n```" for each in (functions, "error(3)", "ratio(2)")]
    texts = ["The error is 0.4286, and the ratio 0.2857.", "A speed of `86.41527` is about 86.4."]
    book.write("docs/index.md", "\n\n".join([*fences, *texts]))
    found = [(each["status"], each["fixed"]) for each in numbers(book, "--fix")]
    assert found == [("matches", False), ("matches", True), ("ambiguous", False)]


@pytest.mark.parametrize(("labels", "now"), [("5678", "1781"), ("0123", None)])
def test_a_row_is_followed_by_its_label_when_a_series_loses_another(book, labels, now):
    def write_rows(labels, counts):
        book.write("docs/n.csv", "\n".join(map("{},{}".format, labels, counts)))

    cell = "import pandas as pd\npd.read_csv('n.csv', header=None, index_col=0)[1]"
    book.write("docs/index.md", f"```{{python}}\n{cell}\n```\n\nThere are 2268 such babies.")
    write_rows(labels, [311, 1403, 2268, 977])
    book.commit()
    write_rows(labels[1:] if now else labels, [1102, 1781, 803])
    assert numbers(book, "--since", "HEAD")[0].get("now") == now


def test_no_tag_shows_another_cells_equal_result_or_mere_arithmetic(book):
    cells = ["def f(n): return n * 3.37380244\nf(7)", "errors = [f(7), 18.7631, 18.7969]\nerrors"]
    texts = ["These errors are 23.62 and 18.76.", "```{python}\n106 / (106 + 76)\n```"]
    texts += ["The model is right 58.2% of the time.", "A guess is also right 58.2% of the time."]
    book.write("docs/index.md", "\n\n".join([*(f"```{{python}}\n{e}\n```" for e in cells), *texts]))
    first, _, model, guess = numbers(book)
    assert first["tag"] == "{{ errors[0] | fixed(2) }}"
    assert (model["status"], model["tag"], guess["status"]) == ("matches", None, "ambiguous")


def test_a_rewritten_cell_does_not_drift_from_its_stored_output(tmp_path):
    def ran(source, output):
        return code(source) | {
            "outputs": [{"name": "stdout", "output_type": "stream", "text": output}]
        }

    cells = [code("def f(n): return n / 7"), ran("f(1)", "0.142857"), prose(["It is 14.3%."])]
    cells += [ran("f(3)", "0.428571"), prose(["The female bankers are 42.9%."]), code("pass")]
    cells += [ran("print('female bankers', f(3))", "female bankers 0.428571")]
    cells += [ran("f(5)", "0.714286"), prose(["That is 0.714."])]
    book = Book(tmp_path, f"{PLAIN_CONFIG}nav: [n.ipynb]\n")
    book.write("docs/n.ipynb", json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}))
    book.commit()
    book.replace("docs/n.ipynb", "f(1)", "f(1) * 100")
    book.replace("docs/n.ipynb", "', f(3)", "', f(4)")
    assert [each["status"] for each in numbers(book)].count("drifted") == 0
    book.replace("docs/n.ipynb", "f(5)", "1 - f(5)")
    assert [each["text"] for each in numbers(book) if each["status"] == "drifted"] == ["0.714"]
    assert [each["status"] for each in numbers(book, "--since", "HEAD")].count("drifted") == 0
