"""A tag is evaluated exactly where the site's own Markdown shows it as prose."""

import itertools
import random
import re

import pytest
from bs4 import BeautifulSoup, Comment

from tests.books import Book

INLINE = [
    *(
        "text @",
        "`@`",
        "``a ` @``",
        "lone ` @",
        "\\` @ `",
        "*@*",
        "[@](index.md)",
        "$5, or @ in US$.",
    ),
    *("$x = @$", "<code>@</code>", "<b>@</b>", "\\(@\\)", "a <!-- @ --> b", "@[^n]"),
]
BLOCKS = [
    *("%", "%\n%", "# %", "%\n---", "---\n    %", "    %", "```\n%\n```", "~~~ text\n%\n\n%\n~~~"),
    *("| a | b |\n|---|---|\n| % | % |", "$$\n%\n$$", "term\n:   %", "<pre>\n%\n</pre>"),
    *("<aside>\n    @\n\n    @\n</aside>", "<div markdown>\n\n    %\n\n%\n\n</div>", "%\n    %"),
]
BLOCKS += ['```yaml title="t" hl_lines="1"\n%\n\n%\n```']
CONTAINERS = ["- item", "1. item", "!!! note", "!!!note", '=== "Tab"', "??? tip", "[^n]: note"]
EXTENSIONS = {
    "none": "[]",
    "many": "[admonition, def_list, footnotes, md_in_html, pymdownx.details, "
    "pymdownx.inlinehilite, pymdownx.superfences, "
    "pymdownx.tabbed, pymdownx.arithmatex: {generic: true}]",
}


def block(chance, depth=0):
    kind = chance.random()
    if depth < 2 and kind < 0.4:
        inner = "\n\n".join(block(chance, depth + 1) for _ in range(chance.randint(1, 2)))
        if kind < 0.08:
            return re.sub(r"(?m)^", "> ", inner)
        gap = chance.choice(["\n", "\n\n"])
        return chance.choice(CONTAINERS) + gap + re.sub(r"(?m)^(?=.)", "    ", inner)
    return re.sub("%", lambda _: chance.choice(INLINE), chance.choice(BLOCKS))


def numbered(text, form):
    count = itertools.count()
    return re.sub("@", lambda _: form.format(next(count)), text)


def in_prose(page, pattern):
    for literal in page.select("code, pre, script, .arithmatex"):
        literal.clear()
    texts = (text for text in page.find_all(string=True) if not isinstance(text, Comment))
    return {int(number) for text in texts for number in re.findall(pattern, text)}


@pytest.mark.parametrize("extensions", EXTENSIONS)
def test_generated_pages(tmp_path, extensions):
    config = "site_name: T\ntheme: {name: null, custom_dir: theme}\nplugins: [ashcore]\n"
    book = Book(tmp_path, f"{config}markdown_extensions: {EXTENSIONS[extensions]}\n")
    book.write("theme/main.html", "{{ page.content }}")
    book.analysis("a", "return {'v': [f'value{n}' for n in range(500)]}")
    chance = random.Random(extensions)
    pages = ["# T\n\n" + "\n\n".join(block(chance) for _ in range(4)) for _ in range(120)]
    if extensions == "none":  # it takes no title, and a broken fence that hides a tag is an error
        pages = [text.replace(' title="t" hl_lines="1"', "") for text in pages]
    for at, text in enumerate(pages):
        book.write(f"docs/live{at}.md", numbered(text, "{{{{ a.v[{}] }}}}").encode())
        book.write(f"docs/plain{at}.md", numbered(text, "(word{})").encode())
    book.build()
    evaluated = literal = 0
    for at, text in enumerate(pages):
        live, plain = (book.read(f"site/{kind}{at}/index.html") for kind in ("live", "plain"))
        expected = in_prose(BeautifulSoup(plain, "html.parser"), r"word(\d+)")
        assert set(map(int, re.findall(r"value(\d+)", live))) == expected, text
        evaluated, literal = evaluated + len(expected), literal + text.count("@") - len(expected)
    assert min(evaluated, literal) > 150
