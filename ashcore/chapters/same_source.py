"""Checks that Python, Node and Chromium agree on every fight of the card game."""

from typing import Any

from ashcore import Figure, Table, check
from ashcore.chapters.shared.port_slips import kernel_with
from ashcore.chapters.shared.port_trials import trial_batches
from ashcore.charts import verdict_grid
from ashcore.games.ashdeck.spec import load_spec
from ashcore.games.web.browser import Tab, chromium_tab
from ashcore.games.web.fights import Ending, Replay, disagreements, play_in_python, text_hash
from ashcore.games.web.fights import FightBatch as Batch
from ashcore.games.web.inline import KERNEL, playable_page, web_file
from ashcore.games.web.markup import outside_references
from ashcore.games.web.node import play_in_node

QUESTIONS = {"same_bytes": "same bytes", "same_endings": "same endings", "alone": "one file"}


def audit(tab: Tab, html: str, batch: Batch, node: Replay) -> dict[str, Any]:
    """Open a page, and hold it to what Node ran and found."""
    tab.open(html)
    page = tab.replay(batch.fights)
    return {
        "same_bytes": page.kernel_hash == node.kernel_hash,
        "same_endings": page.endings == node.endings,
        "alone": not tab.requests and not outside_references(html),
        "replay": page,
    }


def analyse(spec: str, scripts: int) -> dict[str, Any]:
    batches = trial_batches(load_spec(spec), scripts)
    python = {name: play_in_python([batch]) for name, batch in batches.items()}
    node = {name: play_in_node([batch]) for name, batch in batches.items()}
    book = batches["book"]
    faulty = {
        "comment added": playable_page(book.spec, spec, f"{web_file(KERNEL)}// Looks fine.\n"),
        "rule changed": playable_page(book.spec, spec, kernel_with("block kept")),
        "image linked": playable_page(book.spec, spec).replace("<h1>", '<img src="logo.png"><h1>'),
    }
    with chromium_tab() as tab:
        real = {
            name: audit(tab, playable_page(batch.spec, spec), batch, node[name])
            for name, batch in batches.items()
        }
        faults = {name: audit(tab, html, book, node["book"]) for name, html in faulty.items()}

    rows, differing = [], 0
    for name, ours in python.items():
        theirs = node[name].endings, real[name]["replay"].endings
        differing += sum(disagreements(ours, endings) for endings in theirs)
        rows.append([name, *map(_fingerprint, (ours, *theirs))])
        print(f"{name:<10}", *rows[-1][1:])
    verdicts = {"as built": {key: all(page[key] for page in real.values()) for key in QUESTIONS}}
    verdicts |= {name: {key: page[key] for key in QUESTIONS} for name, page in faults.items()}
    check(differing == 0, "Python, Node and Chromium end every fight alike")
    check(verdicts["as built"]["same_bytes"], "the page holds the very text that Node ran")
    check(verdicts["as built"]["alone"], "the page names and requests no other file")
    grid = {
        name: {QUESTIONS[key]: "yes" if ok else "no" for key, ok in answers.items()}
        for name, answers in verdicts.items()
    }
    return {
        "fights": sum(map(len, python.values())),
        "specs": len(batches),
        "differing": differing,
        "verdicts": verdicts,
        "table": Table(
            ["Spec", "Python", "Node", "Chromium"],
            rows,
            f"The digests of each spec's {scripts} fights, hashed into one for each runtime",
        ),
        "chart": Figure(
            verdict_grid(grid, tones={"yes": "good", "no": "bad"}),
            "The real page and three altered ones, each compared with Node",
        ),
    }


def _fingerprint(endings: list[Ending]) -> str:
    """Return a short hash of all the endings' digests, to show in a table."""
    return text_hash(" ".join(ending.digest for ending in endings))[:8]
