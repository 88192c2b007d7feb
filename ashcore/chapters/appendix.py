"""Builds the appendix's tables from the card game's data models and the book's spec file."""

from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ashcore import Table, check
from ashcore.games.ashdeck import Ashdeck
from ashcore.games.ashdeck.digest import canonical_text
from ashcore.games.ashdeck.spec import MAX_DECK, Card, Params, Spec, bounds, load_spec


def analyse(spec: str) -> dict[str, Any]:
    described = load_spec(spec)
    game = Ashdeck(described)
    opening = game.start(game.seed)
    fields = [field for model in (Spec, Params, Card) for field in model.model_fields.values()]
    check(all(field.description for field in fields), "every field of a spec is described")
    print(f"{len(fields)} spec fields, {len(game.invariants)} invariants")
    return {
        "spec_file": spec,
        "seed": game.seed,
        "largest_deck": MAX_DECK,
        "spec_fields": _fields(Spec, "The top level of a spec"),
        "param_fields": _fields(Params, "The fields of params"),
        "card_fields": _fields(Card, "The fields of each card"),
        "params": Table(["Parameter", "Value"], game.params.items(), "The book's parameters"),
        "cards": Table(
            Card.model_fields, [card.model_dump() for card in described.cards], "The book's deck"
        ),
        "invariants": Table(
            ["Invariant", "Kind", "Function"],
            [[each.name, each.kind, each.holds.__name__] for each in game.invariants],
            "What no step of a fight may break",
        ),
        "opening_text": canonical_text(opening, len(game.deck)),
        "opening_digest": game.digest(opening),
    }


def _fields(model: type[BaseModel], caption: str) -> Table:
    rows = [[name, _meaning(field)] for name, field in model.model_fields.items()]
    return Table(["Field", "Meaning"], rows, caption)


def _meaning(field: FieldInfo) -> str:
    sentences = [field.description or ""]
    if ends := bounds(field):
        sentences.append("From {:,} to {:,}.".format(*ends))
    if not field.is_required():
        is_number = isinstance(field.default, int)
        sentences.append(f"It is {field.default} if left out." if is_number else "Optional.")
    return " ".join(sentences)
