"""Builds the card game as one playable HTML file, and checks that it needs no other file."""

import json
from typing import Any

from ashcore import Figure, File, Table, check
from ashcore.analysis.search import explore
from ashcore.charts import bars
from ashcore.games.ashdeck import Ashdeck
from ashcore.games.ashdeck.spec import Spec, load_spec
from ashcore.games.script import play
from ashcore.games.web.inline import INTERFACE, KERNEL, playable_page, script_json, web_file
from ashcore.games.web.markup import outside_references, spec_within

STYLESHEET_LINK = '<link rel="stylesheet" href="theme.css">'


def inspect(html: str, spec: Spec) -> dict[str, Any]:
    """Read a finished page back, as the person who is sent it would get it."""
    return {
        "outside": outside_references(html),
        "intact": spec_within(html) == spec.model_dump(mode="json"),
    }


def analyse(spec: str) -> dict[str, Any]:
    described = load_spec(spec)
    html = playable_page(described, spec)
    renamed = described.cards[0].model_copy(update={"id": "</script>"})
    awkward = described.model_copy(update={"cards": (renamed, *described.cards[1:])})
    escaped = playable_page(awkward, spec)
    pasted = escaped.replace(script_json(renamed.id), json.dumps(renamed.id))
    linked = html.replace("</head>", f"{STYLESHEET_LINK}</head>")
    pages = {
        "real": ("The game above", inspect(html, described)),
        "linked": ("With a linked stylesheet", inspect(linked, described)),
        "pasted": ("A card called </script>, pasted in", inspect(pasted, awkward)),
        "escaped": ("The same card, escaped", inspect(escaped, awkward)),
    }
    found = {key: facts for key, (_, facts) in pages.items()}
    check(not found["real"]["outside"], "the page names no other file")
    check(found["real"]["intact"], "the spec in the page is the spec that the book measures")
    check(found["escaped"]["intact"], "a card called </script> stays a name")
    size, parts = len(html.encode()), _parts(html)
    print(f"ashdeck.html: {size} bytes, {len(found['real']['outside'])} outside references")
    return {
        "file": File("ashdeck.html", html, "Ashdeck, on the book's spec"),
        "bytes": size,
        "parts": parts,
        "found": found,
        "chart": Figure(
            bars(parts, value_label="Bytes", value_format=","),
            "The size of each part of the playable file",
        ),
        "table": Table(
            ["Page", "Other files named", "Spec read back"],
            [
                [name, len(facts["outside"]), "whole" if facts["intact"] else "broken"]
                for name, facts in pages.values()
            ],
            "The file and three variations on it, read back by an HTML parser",
        ),
        **_challenge(Ashdeck(described)),
    }


def _parts(html: str) -> dict[str, int]:
    texts = {
        "spec": html.partition('id="spec">')[2].partition("</script>")[0],
        "kernel": web_file(KERNEL),
        "interface": "".join(map(web_file, INTERFACE)),
        "styles": web_file("page.css"),
    }
    sizes = {name: len(text.encode()) for name, text in texts.items()}
    return sizes | {"markup": len(html.encode()) - sum(sizes.values())}


def _challenge(game: Ashdeck) -> dict[str, Any]:
    witness = explore(game, game.seed).witness or ()
    run = play(game, game.seed, witness)
    return {
        "won": run.outcome == "won",
        "shortest_win": len(witness),
        "witness": " ".join(witness),
        "digest": game.digest(run.state),
    }
