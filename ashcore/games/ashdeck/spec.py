"""Validates the card game's spec file. Its limits keep every sum exact in JavaScript too."""

import os
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints, field_validator
from pydantic.fields import FieldInfo

from ashcore.errors import suggest
from ashcore.files.documents import Document, fold, load_document
from ashcore.files.models import Model, validate
from ashcore.games.generator import SEEDS

MAX_NUMBER = 10**9
MAX_DECK = 1000


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"should be a whole number, not {str(value).lower()}")
    return value


# A whole number may be written 3.0 or "3", as spreadsheets do, but `true` is not accepted as 1.
Whole = Annotated[int, BeforeValidator(_not_a_truth_value)]


def _number(least: int, description: str, most: int = MAX_NUMBER, default: Any = ...) -> Any:
    return Field(default, ge=least, le=most, description=description)


class Params(Model):
    """The card game's adjustable numbers, such as the enemy's HP."""

    playerHp: Whole = _number(1, "The player's HP at the start of a fight, and of an expedition.")
    enemyHp: Whole = _number(1, "The enemy's HP at the start of a fight.")
    enemyAttack: Whole = _number(0, "Damage to the player at the end of each turn, before block.")
    energyMax: Whole = _number(0, "Energy at the start of each turn.")
    handSize: Whole = _number(1, "The hand is topped up to this many cards each turn.", MAX_DECK)
    turnLimit: Whole = _number(1, "Ending this turn loses the fight.")
    rewardGold: Whole = _number(0, "Gold that an expedition gains for a fight won.")
    punishHp: Whole = _number(0, "HP that an expedition loses for a fight not won.")


class Card(Model):
    """One kind of card. It may have both damage and block, or neither."""

    id: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] = Field(
        description="The card's name: any text, and no two alike."
    )
    count: Whole = _number(0, "Copies in the deck.", MAX_DECK)
    cost: Whole = _number(0, "Energy paid to play it.")
    damage: Whole = _number(0, "HP that it takes from the enemy.", default=0)
    block: Whole = _number(0, "Damage that it stops at the end of this turn.", default=0)


class Spec(Model):
    """A whole game: a seed, the parameters and the deck."""

    seed: Whole = _number(SEEDS[0], "The shuffle used when no other seed is given.", SEEDS[-1])
    params: Params = Field(description="The fight's and the expedition's parameters.")
    cards: tuple[Card, ...] = Field(description="The kinds of card, in order before the shuffle.")
    ranges: dict[str, tuple[Whole, Whole]] = Field(
        default={},
        description="For a parameter, the lowest and highest value that sweeps and probes try. "
        "By default they run from its least valid value to twice its current one.",
    )

    @field_validator("ranges", mode="before")
    @classmethod
    def _match_names(cls, ranges: Any) -> Any:
        if not isinstance(ranges, dict):
            return ranges
        names = {fold(name): name for name in Params.model_fields}
        matched = {}
        for typed, ends in ranges.items():
            name = names.get(fold(typed))
            if name is None:
                raise ValueError(f"no parameter '{typed}'{suggest(typed, names.values())}")
            if name in matched:
                raise ValueError(f"the key '{name}' is repeated")
            if not isinstance(ends, list | tuple) or len(ends) != 2:
                raise ValueError(f"{name} should be a pair, [LOW, HIGH]")
            matched[name] = ends
        return matched


def bounds(field: FieldInfo) -> list[int]:
    """Return a numeric field's [minimum, maximum], or [] for any other field."""
    return [getattr(m, end) for end in ("ge", "le") for m in field.metadata if hasattr(m, end)]


def _valid_values(name: str) -> range:
    least, most = bounds(Params.model_fields[name])
    return range(least, most + 1)


VALID_VALUES = {name: _valid_values(name) for name in Params.model_fields}


def load_spec(path: str | os.PathLike[str]) -> Spec:
    return read_spec(load_document(path))


def read_spec(document: Document) -> Spec:
    spec = validate(Spec, document)
    names = set()
    for index, card in enumerate(spec.cards):
        if card.id in names:
            raise document.error(["cards", index, "id"], f"another card is called '{card.id}'")
        names.add(card.id)
    size = sum(card.count for card in spec.cards)
    if not 1 <= size <= MAX_DECK:
        raise document.error(["cards"], f"the deck should have 1 to {MAX_DECK} cards, not {size}")
    for name, (low, high) in spec.ranges.items():
        valid = VALID_VALUES[name]
        if low > high:
            raise document.error(["ranges", name], f"{low} is above {high}; write [LOW, HIGH]")
        if low not in valid or high not in valid:
            raise document.error(["ranges", name], f"should lie within {valid[0]} to {valid[-1]}")
    return spec
