"""Turns what a tag gave into JSON for a frozen file, and back."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from ashcore.engine.frozen.result import frozen_in
from ashcore.pages.evaluate.evaluator import as_data
from ashcore.pages.evaluate.helpers import Helpers
from ashcore.pages.evaluate.jinja.language import Absent, Fragment, Joined
from ashcore.pages.evaluate.results import Results
from ashcore.pages.model.marks import Mark
from ashcore.pages.model.tags import FUNCTIONS
from ashcore.results.decode import Exhibit, Key, decode_values
from ashcore.results.encode import encode_values
from ashcore.results.withheld import NotFrozen, Withheld, opened

_OF_ANALYSES = ("output", "checks", "warnings", "source")  # These take a whole analysis.


def frozen_answer(results: Results, task_id: str, tag: str, context: str, turn: int) -> Any:
    """Return a stored answer, provided that the other results that it used are as they were."""
    frozen = frozen_in(results.outcomes[task_id])
    entry = frozen.answers.get((tag, context)) if frozen else None
    for name, stamp in entry["needs"].items() if entry else ():
        other = name in results.by_name or name in results.outcomes
        if not (other and (now := frozen_in(results.of(name)[0])) and now.record.stamp == stamp):
            entry = None
    if entry is None or turn >= len(entry["turns"]) or entry["turns"][turn] is None:
        raise NotFrozen(task_id)
    return entry["turns"][turn]


class AnswerCodec:
    """An answer is a `value`, the `key` of a frozen value, a `call` of a helper, or `joined` text.

    This takes over the functions in `helpers.names`, to learn how each mark was made.
    """

    def __init__(self, helpers: Helpers) -> None:
        self._helpers, self._results = helpers, helpers.results
        self._calls: dict[int, tuple[Mark, str, Any, Any]] = {}
        self._functions = {name: self._noting(name) for name in FUNCTIONS}
        helpers.names |= {
            n: f for n, f in self._functions.items() if n not in self._results.by_name
        }

    def _noting(self, name: str) -> Callable[..., Any]:
        helper = getattr(self._helpers, name)

        def usable(value: Any) -> Any:
            is_analysis = isinstance(value, Withheld) and len(self._results.key_of(value)) == 1
            return value if is_analysis and name in _OF_ANALYSES else opened(value)

        @wraps(helper)
        def call(*given: Any, **named: Any) -> Any:
            arguments, options = [*map(usable, given)], {k: usable(v) for k, v in named.items()}
            if isinstance(made := helper(*arguments, **options), Mark):
                self._calls[id(made)] = made, name, arguments, options
            return made

        return call

    def encode(self, value: Any, key: Key = ()) -> dict[str, Any] | None:
        """Return the answer for a value that came from `key`, or None if there can be none."""
        helpers, own_key = self._helpers, self._results.key_of(value)
        if id(value) in self._calls:
            _, name, arguments, options = self._calls[id(value)]
            named = {option: self.encode(each) for option, each in options.items()}
            return {"call": name, "arguments": [*map(self.encode, arguments)], "options": named}
        if isinstance(value, Exhibit) or len(own_key) == 1:
            return {"key": helpers.published_key(value)} if own_key else None
        if isinstance(value, Mark | Fragment | Absent | Withheld | dict) or callable(value):
            return None
        if key and helpers.is_written(key):
            return {"key": key}
        source = {"of": key[0]} if key else {}
        if isinstance(value, Joined):
            parts = [each if isinstance(each, bool) else str(each) for each in value.parts]
            return {"joined": parts, "separator": value.separator}
        return {"value": encode_values({"value": as_data(value)})["value"], **source}

    def decode(self, answer: dict[str, Any]) -> tuple[Any, Key]:
        """Return a value, and the key that it came from."""
        if "call" in answer:
            arguments = [self.decode(each)[0] for each in answer["arguments"]]
            options = {name: self.decode(each)[0] for name, each in answer["options"].items()}
            return self._functions[answer["call"]](*arguments, **options), ()
        if "key" in answer:
            return self._results.value_at(answer["key"]), tuple(answer["key"])
        if "joined" in answer:
            return Joined.of(answer["joined"], answer["separator"]), ()
        # No tag writes a zero byte, so this key names the task and publishes nothing.
        return decode_values(answer)["value"], (answer["of"], "\0") if "of" in answer else ()
