"""Single changes to a real site or its checkout. Each must be reported at its place, and alone.

MUTATIONS sets how many are made to the site, and MUTATION_SEED which.
"""

import hashlib
import json
import os
import random
import re
import shutil
from collections import Counter
from typing import NamedTuple

import pytest
from bs4 import BeautifulSoup
from mkdocs.theme import Theme

from ashcore.engine.schedule.computing import RunToEnd
from ashcore.hosts.mkdocs.project import Project
from ashcore.review.reports.as_json import verification_json
from ashcore.review.reports.mismatches import mismatches
from ashcore.review.reports.report import verification_report
from ashcore.review.reports.writing import as_html
from ashcore.review.tolerance import Tolerance
from ashcore.review.verify.site import PublishedSite
from ashcore.review.verify.verification import Verification
from tests.books import MATERIAL_CONFIG, Book
from tests.support import ON_WINDOWS
from tests.themes import with_compiled_templates

COUNT = int(os.environ.get("MUTATIONS", 120))
SEED = int(os.environ.get("MUTATION_SEED", 1))

HARVEST = """
spec = json.load(open("spec.json"))
yields = {"wheat": 41, "barley": spec["barley"], "oats": 23, "rye": 17}
rows = [[crop, tons, tons / 200] for crop, tons in yields.items()]
seasons = charts.bars({"spring": 5, "summer": spec["summer"], "autumn": 7})
open("docs/map.svg", "w").write(f"<svg><text>{spec['acres']} acres</text></svg>")
print("fields counted:", spec["fields"])
return {
    "best": 41, "rain": spec["rain"], "workers": 12, "days": 96, "unused": spec["unused"],
    "crops": Table(["Crop", "Tons", "Share"], rows, "Crops grown", formats={"Share": ".1%"}),
    "chart": Figure(seasons, "Seasons compared"),
    "notes": File("notes.txt", "sown early"),
}
"""
PAGES = {
    "index": """\
# Harvest report

Our strongest field gave {{ harvest.best }} tons before winter.

Rainfall reached {{ harvest.rain | percent }} of its usual level.

{% claim harvest.workers > 10 %}Plenty of hands came along{% endclaim %} that year.

{{ harvest.crops }}

Nobody expected such **generous** soil around here.

{{ harvest.chart }}

{{ output(harvest) }}

Everything took {{ harvest.days }} days according to [the ledger](ledger.md).

![Farm map](map.svg)
""",
    "ledger": """\
---
description: "{{ bill }} crowns went on wages"
---
# Money matters

```{python}
#| echo: false
import ashcore
wage = 55
bill = wage * ashcore.result("harvest")["workers"]
```

Wages added up to {{ bill }} crowns overall.

{% claim bill < 1000 %}Labour stayed fairly cheap{% endclaim %} throughout.

{% explore params, run in loan %}
Borrowing leaves {{ run.owed }} crowns outstanding.
{% endexplore %}

Accounts were closed without any dispute.
""",
    "about": "# Concerning us\n\nThree families share one barn.\n\nVisitors need sturdy boots.\n",
}
FILES = {"index": "index.html", "ledger": "ledger/index.html", "about": "about/index.html"}
# Each kind of change to a page is made to one of these elements.
SELECTORS = {
    "value": ".ash-value",
    "cell": "td.ash-numeric",
    "row": "tbody tr",
    "word": "p:not(:has(img)), h1, figcaption, .ash-output code",
    "claim": ".ash-claim",
    "test": ".ash-claim",
    "figure": "svg rect[data-value]",
    "label": "svg text",
    "link": "p a",
    "inserted": ":scope > :is(p, h1, figure)",
    "dropped": ":scope > :is(p, figure, .ash-block):not(:has(.ash-claim))",
    "hidden": ":scope > p:not(:has(.ash-claim))",
}


class Mutation(NamedTuple):
    kind: str
    file: str
    text: str | None  # the file's new content; None deletes it
    places: list[str]  # where it must be reported: a line, a page or a file of the site
    words: str = ""  # what the report must quote


class BuiltOnce(Project):
    """Real builds, each made once for a given checkout and set of results."""

    def __init__(self, book, folder):
        super().__init__(book.root / "mkdocs.yml")
        self._folder, self._builds = folder, {}

    def check_config(self):
        pass

    def build(self, compute, site=None, substitutes=None):
        paths = [*self.root.glob("*.*"), *self.root.glob("docs/*.md")]
        state = [path.read_bytes() for path in sorted(paths) if path.is_file()]
        if site:
            outcomes = compute(self.root, self.settings, [], run_pages=True).values()
            state += [each.result and each.result.to_json() for each in outcomes]
        else:
            compute = RunToEnd(print)  # with the cache, so only what a change touches runs
        key = hashlib.sha256(repr(state).encode()).hexdigest()
        if key not in self._builds:
            self._builds[key] = super().build(compute, self._folder / key, substitutes)
        if site:
            shutil.copytree(self._folder / key, site) if ON_WINDOWS else site.symlink_to(
                self._folder / key
            )
        return self._builds[key]


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("farm"), MATERIAL_CONFIG)
    top = "import json\nfrom ashcore import Figure, File, Table, charts"
    book.analysis("harvest", HARVEST, "publish: all", top)
    book.write("loan.py", "def analyse(rate):\n    return {'owed': 700 + rate}\n")
    book.write("config/analyses/loan.yml", "run: loan:analyse\nmatrix: {rate: [1, 2, 3]}\n")
    spec = {"barley": 35, "rain": 0.82, "summer": 9, "fields": 14, "acres": 60, "unused": 5}
    book.write("spec.json", json.dumps(spec))
    for name, text in PAGES.items():
        book.write(f"docs/{name}.md", text)
    book.build("--strict")
    book.checkout = BuiltOnce(book, tmp_path_factory.mktemp("builds"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Theme, "get_env", with_compiled_templates)
        yield book


def line_of(page, words):
    (number,) = [at for at, line in enumerate(PAGES[page].split("\n"), 1) if words in line]
    return f"docs/{page}.md:{number}"


def place_of(page, element):
    """From the page's source, and not from anything that `verify` reads."""
    if element.find_parent("figure") or element.name == "figure":
        figure = element if element.name == "figure" else element.find_parent("figure")
        return line_of(page, "harvest.crops" if figure.table else "harvest.chart")
    if element.name == "img" or element.find("img"):
        return line_of(page, "Farm map")
    if element.find_parent(class_="ash-block") or "ash-block" in element.get("class", ()):
        return line_of(page, "output(")
    block = element if element.name in ("p", "h1") else element.find_parent(["p", "h1"])
    return line_of(page, " ".join(block.get_text().split()[:2]))


def page_mutation(book, rng):
    page = rng.choice(["index", "index", "ledger", "about"])
    soup = BeautifulSoup(book.read(f"site/{FILES[page]}"), "html.parser")
    article, number = soup.article, str(rng.randrange(1001, 9999))
    kind = rng.choice([kind for kind, selector in SELECTORS.items() if article.select(selector)])
    element = rng.choice(article.select(SELECTORS[kind]))
    place, words = place_of(page, element), number
    if kind in ("value", "cell", "label"):
        element.string = number
    elif kind == "word":
        texts = element.find_all(string=re.compile("[a-z]{4}"), recursive=False) or [
            element.span.string
        ]
        text = rng.choice(texts)
        words = rng.choice(["scarcely", "never", "double"])
        word = rng.choice(re.findall("[A-Za-z]{4,}", text))
        text.replace_with(text.replace(word, words, 1))
    elif kind == "claim":
        words = element.unwrap().get_text()
    elif kind == "test":
        data = article.select_one(".ash-provenance")
        provenance = json.loads(data.string)
        provenance["marks"][element["data-ash"]]["expression"] = f"{number} > 0"
        data.string = json.dumps(provenance)
    elif kind == "figure":
        element[rng.choice(["height", "y", "x"])], words = number, "drawn differently"
    elif kind == "link":
        element["href"] = f"../{number}/"
    elif kind == "inserted":
        new = BeautifulSoup(f"<p>Really it was {number}.</p>", "html.parser")
        rng.choice([element.insert_before, element.insert_after, article.append])(new)
        place = f"docs/{page}.md"
    else:
        words = element.td.string if kind == "row" else ""
        element.attrs.update(hidden="") if kind == "hidden" else element.decompose()
    return Mutation(kind, f"site/{FILES[page]}", str(soup), [place], words)


def file_mutations(book, rng):
    number = str(rng.randrange(1001, 9999))
    (passages,) = (book.site / "assets/ashcore/explore").iterdir()
    passages = passages.relative_to(book.site).as_posix()
    edits = [
        ("download", "results/harvest/crops.csv", "35", number, None),
        ("download", "results/harvest/notes/notes.txt", "early", number, None),
        ("download", "results/harvest/chart.svg", "summer: 9<", f"summer: {number}<", None),
        ("manifest", "results/manifest.json", '"days": 96', f'"days": {number}', None),
        ("result", "results/harvest.json", '"unused": 5', f'"unused": {number}', "result"),
        ("written", "map.svg", "60", number, "docs/index.md"),
        ("search", "search/search_index.json", "sturdy", number, "docs/about.md"),
        ("search", "search/search_index.json", "660", number, "docs/ledger.md"),
        ("combination", passages, ">703<", f">{number}<", line_of("ledger", "Borrowing")),
        ("combination", passages, ">702<", f">{number}<", line_of("ledger", "Borrowing")),
        ("combination", passages, ">701<", f">{number}<", line_of("ledger", "Borrowing")),
        ("run", passages, "rate=3", f"rate={number}", line_of("ledger", "Borrowing")),
        ("control", "ledger/index.html", 'max="2"', f'max="{number}"', "docs/ledger.md"),
        ("address", "index.html", "harvest/crops.csv", f"harvest/{number}.csv", "docs/index.md"),
        ("name", "index.html", '["best"]', f'["{number}"]', "docs/index.md"),
        ("head", "ledger/index.html", 'content="660', f'content="{number}', "docs/ledger.md"),
        ("head", "ledger/index.html", "<title>", f"<title>{number}", "docs/ledger.md"),
        ("manifest", "results/manifest.json", '"owed": 703', f'"owed": {number}', None),
        ("manifest", "results/manifest.json", '"docs/index.md"', f'"{number}"', number),
        ("theme", "about/index.html", "</article>", f"</article><p>{number}</p>", "docs/about.md"),
        ("list", "results/analyses/index.html", ">ran<", f">{number}<", "docs/results/analyses.md"),
        ("panel", "index.html", "run harvest", f"run {number}", "docs/index.md"),
        ("deleted", "results/harvest/crops.csv", "", None, None),
        ("deleted", "map.svg", "", None, "docs/index.md"),
        ("deleted", "about/index.html", "", None, "docs/about.md"),
    ]  # fmt: skip
    digest = hashlib.sha256((book.root / "spec.json").read_bytes()).hexdigest()[:12]
    edits += [
        ("digest", file, digest, number * 3, "docs/index.md")
        for file in ("index.html", "results/manifest.json")
    ]
    for kind, file, old, new, place in edits:
        text = book.read(f"site/{file}")
        assert old in text
        is_quoted = new and place != number and (kind, file) != ("digest", "results/manifest.json")
        edited = new and text.replace(old, new, 1)
        yield Mutation(kind, f"site/{file}", edited, [place or file], number if is_quoted else "")


def checkout_mutations(book):
    def edit(kind, file, old, new, places, words=""):
        assert old in book.read(file)
        return Mutation(kind, file, book.read(file).replace(old, new, 1), places, words)

    index, ledger = "docs/index.md", "docs/ledger.md"
    claim, best = line_of("index", "claim"), line_of("index", "strongest")
    return [
        edit("input", "spec.json", "0.82", "0.61", [line_of("index", "Rainfall")], "61%"),
        edit("input", "spec.json", "35", "36", [line_of("index", "crops")], "18.0%"),
        edit(
            "input",
            "spec.json",
            '"summer": 9',
            '"summer": 8',
            [line_of("index", "chart")],
            "summer",
        ),
        edit("input", "spec.json", "14", "15", [line_of("index", "output")], "15"),
        edit("input", "spec.json", '"unused": 5', '"unused": 6', ["result"], "unused"),
        edit("input", "spec.json", "60", "61", [index], "61"),
        edit("format", "harvest_code.py", ".1%", ".2%", [line_of("index", "crops")], "20.50%"),
        edit("code", ledger, "55", "56", [line_of("ledger", "Wages")], "672"),
        edit("tag", index, "harvest.best", "harvest.days", [best], "96"),
        edit("typed", index, "{{ harvest.best }}", "41", [best], "typed text"),
        edit("test", index, "> 10", "> 0", [claim], "> 0"),
        edit("false", index, "> 10", "> 99", [claim], "> 99"),
        edit("word", "docs/about.md", "Three", "Four", [line_of("about", "Three")], "Four"),
        edit("style", index, "**generous**", "generous", [line_of("index", "generous")], "bold"),
    ]


def verify(book):
    return Verification(book.checkout, PublishedSite(str(book.site)), Tolerance(1e-9, 0), print)


def fault_in_report(book, mutation):
    path = book.root / mutation.file
    saved = path.read_bytes()
    path.unlink() if mutation.text is None else path.write_text(mutation.text, encoding="utf-8")
    try:
        done = verify(book)
    finally:
        path.write_bytes(saved)
    places = [each.place or each.file or each.kind for each in done.changes]
    places += [each.place for each in done.claims]
    said = repr([*(each.lines for each in done.changes), *done.claims])
    if done.ok or not mismatches(done) or places != mutation.places or mutation.words not in said:
        return f"{mutation.kind} in {mutation.file}: {places}, not {mutation.places}: {said:.400}"
    return left_out_of_html(done)


def left_out_of_html(done):
    """Return a change that the JSON has and the HTML report lacks, if there is one."""
    html = "".join(BeautifulSoup(as_html(verification_report(done)), "html.parser").text.split())
    lines = (line for each in verification_json(done)["changes"] for line in each["lines"])
    words = (word for line in lines for side in line.values() for word in re.findall(r"\w+", side))
    return next((f"the HTML report lacks {each}" for each in words if each not in html), None)


def test_each_change_to_the_site_is_reported_at_its_place_and_alone(farm):
    assert verify(farm).ok
    rng = random.Random(SEED)
    mutations = {(each.file, each.text): each for each in file_mutations(farm, rng)}
    while len(mutations) < COUNT:
        mutation = page_mutation(farm, rng)
        mutations[mutation.file, mutation.text] = mutation
    kinds = Counter(each.kind for each in mutations.values())
    assert kinds.keys() >= SELECTORS.keys(), kinds
    faults = [fault for each in mutations.values() if (fault := fault_in_report(farm, each))]
    assert not faults, "\n".join(faults)


def test_what_no_reader_could_see_is_not_reported(farm):
    html = farm.read("site/index.html")
    unseen = [
        re.sub(
            r"</(?:p|td|th|tr|li|tbody|thead)>(?=\s*<(?:p|td|th|tr|/tr|tbody|/table))", "", html
        ),
        html.replace("strongest field", "strongest\n  <!-- a note --><span>fi&#101;ld</span>"),
        html.replace("<strong>", "<b>").replace("</strong>", "</b>"),
        html.replace("</h1>", "</h1><p hidden>Unseen</p><p></p>").replace("\n", "\r\n"),
        str(BeautifulSoup(html, "html.parser")),
    ]
    try:
        for text in unseen:
            assert text != html
            farm.write("site/index.html", text.encode())
            assert verify(farm).changes == []
    finally:
        farm.write("site/index.html", html.encode())


def test_each_change_to_the_checkout_is_reported_at_its_place_and_alone(farm):
    mutations = checkout_mutations(farm)
    assert [fault for each in mutations if (fault := fault_in_report(farm, each))] == []
