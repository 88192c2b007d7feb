"""The book's own values, put back as typed text, and then moved by a change of inputs."""

import json
import random
import re
from collections import Counter

from tests.books import part_of_the_real_book, words

_NUMBER = re.compile(r"-?[\d,]*\d(?:\.\d+)?%?")


def shown(book, page):
    """The text of each value that a line of the page shows once, by its line and expression."""
    content = book.page(re.sub(r"(.*)\.zh$", r"zh/\1", page.removesuffix(".md")))
    marks = json.loads(content.select_one("script.ash-provenance").text)["marks"]
    spans = [
        each for each in content.select(".ash-value") if not each.find_parent(class_="ash-explore")
    ]
    about = [marks[each["data-ash"]] for each in spans]
    places = [(int(each["place"].rpartition(":")[2]), each["expression"]) for each in about]
    counts = Counter(places)
    return {
        place: span.text for place, span in zip(places, spans, strict=True) if counts[place] == 1
    }


def as_typed(book, page):
    """Put the text of the page's numbers in place of their tags, and return those numbers."""
    lines, typed = book.read(f"docs/{page}").split("\n"), {}
    for (line, expression), text in shown(book, page).items():
        tag = f"{{{{ {expression} }}}}"
        if _NUMBER.fullmatch(text) and tag in lines[line - 1]:
            lines[line - 1] = lines[line - 1].replace(tag, text)
            typed[line, expression] = text
    book.write(f"docs/{page}", "\n".join(lines).encode())
    return typed


def moved_and_reported(book, pages, change):
    """Return the typed numbers whose values `change` moves, and those that `--since` reports."""
    book.build()
    live = {page: book.read(f"docs/{page}") for page in pages}
    typed = {page: as_typed(book, page) for page in pages}
    book.commit()
    change()
    done = book.ashcore("numbers", "--since", "HEAD", "--json")
    found = [each for each in json.loads(done.stdout)["numbers"] if each["status"] == "drifted"]
    for page, text in live.items():  # A false claim would stop the build that gives the truth.
        book.write(
            f"docs/{page}",
            re.sub(r"(?s)(\{%-? claim )(.*?)( -?%\})", r"\1(\2) or true\3", text).encode(),
        )
    book.build()
    moved = Counter(
        (f"docs/{page}:{place[0]}", text, now)
        for page in pages
        for place, now in shown(book, page).items()
        if (text := typed[page].get(place, now)) != now
    )
    book.git("checkout", ".")
    return moved, Counter((each["place"], each["text"], each["now"]) for each in found)


def test_since_reports_moved_numbers_and_no_other_and_fix_changes_no_word(tmp_path):
    names = ["feedback", "randomness"]
    pages = [f"mechanics/{name}.md" for name in names]
    book, chosen = (
        part_of_the_real_book(tmp_path, pages, [*names, *(f"{n}_dial" for n in names)]),
        random.Random(1),
    )
    book.write("docs/index.md", "# Home\n")

    def change():
        book.replace(
            "config/analyses/feedback.yml", "start: 50", f"start: {chosen.randint(55, 80)}"
        )
        book.replace("ashcore/games/generator.py", "48271", "16807")

    moved, reported = moved_and_reported(book, pages, change)
    assert not reported - moved
    assert 3 * reported.total() > moved.total() > 10

    book.build()
    before = [words(book.page(page[:-3])) for page in pages]
    fixed = json.loads(book.ashcore("numbers", "--fix", "--json").stdout)["numbers"]
    assert sum(each["fixed"] for each in fixed) > 5
    book.build()
    assert [words(book.page(page[:-3])) for page in pages] == before
