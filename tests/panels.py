"""Follows a panel as a reviewer would: runs its command, opens its JSON, and compares the page."""

import json
import re
import shlex
from functools import cache

from bs4 import BeautifulSoup


def numbers_in(text):
    return re.findall(r"-?\d+(?:\.\d+)?(?:e-?\d+)?%?", text.replace(",", "").replace("−", "-"))


def is_shown_as(found, shown):
    """Whether the number `found` becomes the text `shown` when it is rounded."""
    value = float(found.rstrip("%")) * (100 if "%" in shown and "%" not in found else 1)
    digits = len(shown.rstrip("%").partition(".")[2])
    return abs(value - float(shown.rstrip("%"))) <= 0.5001 * 10**-digits


def holds(text, shown):
    """Whether `text` has each number of `shown`, or else its words."""
    wanted, found = numbers_in(shown), numbers_in(text)
    if shown[0] in "<>–" and shown in text:
        return True
    if shown.startswith("<"):  # A tiny share is shown as less than the smallest step.
        return any(0 < float(each.rstrip("%")) < float(shown[1:-1]) / 100 for each in found)
    return all(any(is_shown_as(f, w) for f in found) for w in wanted) if wanted else shown in text


@cache
def printed_by(book, command):
    done = book.ashcore(*shlex.split(command)[1:])
    assert done.returncode == 0, done.log
    return done.stdout


def open_panel(page, element):
    """Return the panel's facts by their headings, and the address of its JSON or None."""
    button = element.locator(".ash-trace")
    (button if button.count() else element).dispatch_event("click")
    panel = BeautifulSoup(page.inner_html("dialog.ash-panel"), "html.parser")
    link = page.eval_on_selector_all("dialog a[href$='.json']", "all => all[0]?.href")
    page.evaluate("document.querySelector('dialog').remove()")
    facts = {dt.text: dt.find_next_sibling("dd") for dt in panel.select("dt")}
    return {name: (dd.code or dd).text for name, dd in facts.items()}, link


def follow(book, page, element):
    """Check a value, table or figure against its command and JSON. Return the panel's facts."""
    facts, link = open_panel(page, element)
    printed = printed_by(book, facts["Reproduce"])
    if "Printed as" not in facts:  # It is a parameter, which the command sets.
        assert holds(facts["Reproduce"], element.inner_text()), facts
        return facts
    name, stored = re.sub(r"\[\d+]$", "", facts["Printed as"]), page.request.get(link).json()
    line = " ".join(re.findall(rf"(?m)^{re.escape(name)}(?:\.\S+)?   (.*)", printed))
    assert line, (name, printed)
    marks = element.locator("[data-value]").evaluate_all("all => all.map(e => e.dataset.value)")
    if marks:
        svg = stored["values"][name]["svg"]
        assert re.findall(r'data-value="(.*?)"', svg) == marks and "Figure" in line
    elif cells := element.locator("td.ash-numeric").all_inner_texts():
        table = printed.partition(f"\n\n{name}")[2]
        assert all(holds(table, each) for each in cells), (cells, table)
        assert all(holds(json.dumps(stored), each) for each in cells if each[0].isdigit())
    else:
        shown = element.inner_text()
        assert holds(line, shown) and holds(json.dumps(stored), shown), (facts, shown, line)
    return facts
