"""`mkdocs serve` redoes single pages, answers while analyses run, and ends up right."""

import os
import random
import re
import shutil
import urllib.request

import psutil
import pytest

from ashcore.engine.schedule.pool import can_fork
from tests.books import MATERIAL_CONFIG, Book, eventually, ran_in

MODULE = """\
import time
from ashcore import Table
def analyse():
    time.sleep({sleep})
    return {{"v": {value}, "table": Table(["v"], [[{value}]], "Values")}}
"""
PAGES = ["index", "one", "two", "three"]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def set_module(book, value, sleep=0):
    book.write("a_code.py", MODULE.format(value=value, sleep=sleep))


@pytest.fixture
def served(tmp_path):
    book = Book(tmp_path / "book", MATERIAL_CONFIG + "  - pymdownx.snippets: {base_path: docs}\n")
    book.write("config/analyses/a.yml", "run: a_code:analyse")
    set_module(book, 1)
    (tmp_path / "temporary").mkdir()
    book.env["TMPDIR"] = str(tmp_path / "temporary")
    return book


def random_page(chance, name):
    parts = [
        f"Words {chance.random()}.",
        "It is {{ a.v }}.",
        f"{{{{ table(a.table, label='tbl-{name}') }}}}",
        "## See {{ ref('tbl-last') }}",
        f"```{{python}}\nx = {chance.randint(1, 3)}\n```\n\nx is {{{{ x }}}}.",
        '--8<-- "part.md"',
    ]
    title = chance.choice(["Plain", "Plain", "Of {{ a.v }}"])
    return f"# {title} {name}\n\n" + "\n\n".join(chance.sample(parts, chance.randint(1, 4)))


def differences(server, clean):
    def comparable(data):
        data = re.sub(rb"<script>\s*(?:var livereload|// Under).*?</script>", b"", data, flags=re.S)
        return data.replace(server.url.encode(), b"http://site/")

    def fetched(name):
        try:
            return _DIRECT.open(server.url + name).read()
        except OSError:
            return b""

    names = (
        name for name in clean if not name.startswith(("assets/javascripts", "sitemap.xml.gz"))
    )
    return [name for name in names if comparable(fetched(name)) != clean[name]]


@pytest.mark.parametrize("seed", range(int(os.environ.get("PREVIEW_SEEDS", 1))))
def test_after_any_edits_the_served_site_equals_a_clean_build(served, tmp_path, seed):
    chance = random.Random(seed)
    served.write("mkdocs.yml", served.read("mkdocs.yml") + "site_url: http://site/\n")
    served.write("docs/z.md", "# Last\n\n{{ table(a.table, label='tbl-last') }}")
    edits = [
        *(
            lambda n=name: served.write(f"docs/{n}.md", random_page(chance, n))
            for name in PAGES * 2
        ),
        lambda: served.write("docs/part.md", f"Part {chance.random()} {{{{ a.v }}}}"),
        lambda: set_module(served, chance.randint(1, 3), chance.choice([0, 1.5])),
        lambda: served.write("docs/index.md", "{{ a.typo }}") and edits[0](),
    ]
    for edit in edits[:9]:
        edit()
    with served.serve() as server:
        for _ in range(2):
            for edit in chance.choices(edits, k=8):
                seen = server.log.count("Reloading browsers")
                edit()
                if chance.random() < 0.7:
                    served.write("docs/z.md", served.read("docs/z.md") + "\n\nMore.")
                    eventually(lambda seen=seen: server.log.count("Reloading browsers") > seen)
            copy = Book(tmp_path / "clean", config=None)
            shutil.rmtree(copy.root, ignore_errors=True)
            shutil.copytree(served.root, copy.root, ignore=shutil.ignore_patterns(".ashcore"))
            copy.build()
            clean = copy.files()
            eventually(
                lambda clean=clean: not differences(server, clean),
                lambda clean=clean: f"{differences(server, clean)}\n{server.log}",
            )
        assert "ashcore: redid" in server.log


def test_a_long_run_blocks_nothing_and_undoing_it_brings_the_numbers_back(
    served, browser, tmp_path
):
    filler = "".join(f"Paragraph {'abcdefgh'[n // 8]}{'abcdefgh'[n % 8]}.\n\n" for n in range(60))
    served.write(
        "docs/index.md",
        f"# Home\n\n{{{{ a.table }}}}\n\n{filler}v={{{{ a.v }}}}\n\n{filler.upper()}",
    )
    served.write("docs/other.md", "```{python}\n#| echo: false\n40 + 1\n```")
    with served.serve() as server:
        server.wait_for("v=1")
        server.wait_for("41", "other/")
        page = browser.new_page()
        page.goto(server.url)
        page.get_by_text("Paragraph hd.", exact=True).evaluate(
            "p => p.scrollIntoView({block: 'center'})"
        )
        place = page.locator(".ash-value").bounding_box()["y"]
        set_module(served, 2, sleep=300)
        page.wait_for_selector(".ash-pending progress", state="attached")
        assert "v=[running]" in server.text()
        served.replace("docs/other.md", "40 + 1", "40 + 2")
        server.wait_for("42", "other/")
        seen, busy = len(server.log), len(psutil.Process(server.process.pid).children(True))
        set_module(served, 1)
        page.wait_for_selector(".ash-value >> text='1'")
        assert ran_in(server.log[seen:]) == []
        eventually(lambda: len(psutil.Process(server.process.pid).children(True)) < busy)
        set_module(served, 3, sleep=300)
        server.wait_for("v=[running]")
        set_module(served, 4)
        page.wait_for_selector(".ash-value.ash-just-changed >> text='4'")
        assert page.locator(".ash-value").bounding_box()["y"] == pytest.approx(place, abs=3)
        set_module(served, "1 / 0")
        page.wait_for_selector(".ash-error-sign >> text=ZeroDivisionError")
        workers = psutil.Process(server.process.pid).children(recursive=True)
    assert workers or not can_fork()  # Only fork servers wait between runs.
    eventually(
        lambda: not [w for w in workers if w.is_running() and w.status() != psutil.STATUS_ZOMBIE]
    )
    eventually(lambda: not list((tmp_path / "temporary").glob("ashcore*/")))
