"""Stands for the parts of a frozen result that no page showed, and that were therefore not kept.

In JSON a gap is `{"$type": "withheld"}`. If some items of a list or mapping were kept, they are its
field `known`. If a table or figure was kept in part, that part is its field `shown`.
"""

from collections.abc import Mapping
from typing import Any, NoReturn

from ashcore.results.decode import Exhibit, Unshowable, as_text, decode_values
from ashcore.results.encode import TYPE

GAP = {TYPE: "withheld"}
NO_RECIPE = "withheld"  # This replaces the recipe of a frozen chart, which holds its raw data.


class NotFrozen(Exception):
    """Raised when a page uses a part of the frozen result of the task `args[0]` that is missing.

    If the page only named a `Withheld`, that is the `value`, and `written` is its name in the page.
    """

    value: "Withheld | None" = None
    written = ""


class Withheld(Unshowable):
    """Gives the items that were kept. Any other use raises NotFrozen, so it never misleads."""

    _known: Mapping[Any, Any]
    _shown: Exhibit | None
    _lacks: list[str]  # `_shown` lacks these: "caption", "labels" or "rows".

    def __init__(self, task_id: str, known: Any = (), shown: Any = None, lacks: Any = ()) -> None:
        known = dict(enumerate(known)) if isinstance(known, list) else dict(known)
        vars(self).update(_cause=task_id, _known=known, _shown=shown, _lacks=list(lacks))

    def error(self) -> NotFrozen:  # type: ignore[override]
        return NotFrozen(self._cause)

    def __eq__(self, _: object) -> NoReturn:
        raise self.error()

    __hash__ = object.__hash__

    def __getitem__(self, key: Any) -> Any:  # type: ignore[override]
        key = tuple(key) if isinstance(key, list) else key
        for each in () if isinstance(key, slice | Withheld) else (key, as_text(key)):
            if each in self._known:
                return self._known[each]
        raise self.error()

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "jinja")):
            raise AttributeError(name)
        return self[name]


def is_gap(encoded: Any) -> bool:
    return isinstance(encoded, dict) and encoded.get(TYPE) == GAP[TYPE]


def kept_of(encoded: Any) -> Any:
    """Return what an encoded gap still holds, if anything, and any other value unchanged."""
    return encoded.get("known", encoded.get("shown")) if is_gap(encoded) else encoded


def known_part(value: Any) -> Any:
    """Return the items, table or figure that a `Withheld` holds, and any other value unchanged."""
    return (value._shown or value._known) if isinstance(value, Withheld) else value


def opened(value: Any) -> Any:
    """Return the table or figure that a `Withheld` holds in part, for a page to show."""
    if isinstance(value, Withheld) and not value._shown:
        raise value.error()
    return known_part(value)


def decode_with_gaps(data: Any, task_id: str) -> Any:
    if is_gap(data):
        known, shown = (decode_with_gaps(data.get(k), task_id) for k in ("known", "shown"))
        if "rows" in data:  # A page says how many rows a long table has, but shows only the first.
            shown.rows += [[None] * len(shown.columns)] * (data["rows"] - len(shown.rows))
        return Withheld(task_id, known or (), shown, data.get("lacks", ()))
    if isinstance(data, list):
        return [decode_with_gaps(each, task_id) for each in data]
    if isinstance(data, dict) and TYPE not in data:
        return {key: decode_with_gaps(each, task_id) for key, each in data.items()}
    if isinstance(data, dict) and data[TYPE] == "mapping":
        keys = decode_values({"": data | {"items": [[key, None] for key, _ in data["items"]]}})[""]
        values = (decode_with_gaps(each, task_id) for _, each in data["items"])
        return type(keys)(zip(keys, values, strict=True))
    return decode_values({"": data})[""]
