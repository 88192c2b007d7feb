"""Defines terms: symbolic expressions over an ink story's variables, such as `gold + 1`."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from ashcore.story.ink.language.operations import BOOLEAN, TooLarge, apply


class Known(NamedTuple):
    """A constant. `kind` is its type, so that 1, 1.0 and True do not compare as equal."""

    value: Any
    kind: type


class Read(NamedTuple):
    name: str


class Operation(NamedTuple):
    operation: str
    arguments: tuple["Term", ...]


Term = Known | Read | Operation


def known(value: Any) -> Known:
    return Known(value, type(value))


TRUE, FALSE, ZERO, VOID = known(True), known(False), known(0), known(None)


def call(operation: str, *arguments: Term) -> Term:
    """Return a term that applies `operation` to `arguments`, folded to a constant if possible."""
    values = [part.value for part in arguments if isinstance(part, Known)]
    if len(values) == len(arguments):
        # An overflow is left unfolded here. The search reports it if play ever needs the value.
        with suppress(TooLarge):
            return known(apply(operation, *values))
    if operation == "and":
        if not all(values):
            return FALSE
        arguments = tuple(part for part in arguments if not isinstance(part, Known))
        if len(arguments) == 1:
            return call("truth", arguments[0])
    first = arguments[0]
    if operation == "truth" and isinstance(first, Operation) and first.operation in BOOLEAN:
        return first
    return Operation(operation, arguments)


@lru_cache(2**16)
def reads(term: Term) -> frozenset[str]:
    if isinstance(term, Operation):
        return frozenset().union(*map(reads, term.arguments))
    return frozenset([term.name] if isinstance(term, Read) else [])


def substituted(term: Term, values: Mapping[str, Term]) -> Term:
    if isinstance(term, Operation):
        return call(term.operation, *(substituted(part, values) for part in term.arguments))
    return values.get(term.name, term) if isinstance(term, Read) else term


def evaluate(term: Term, values: Mapping[str, Any]) -> Any:
    if isinstance(term, Operation):
        return apply(term.operation, *(evaluate(part, values) for part in term.arguments))
    return values[term.name] if isinstance(term, Read) else term.value
