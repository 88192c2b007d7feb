"""Validates an analysis file, and returns its keys as the fields of a task.

The schema is written for pydantic's core. Loading pydantic's models would take a tenth as long as
the whole build of a small book.
"""

import codecs
import math
import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath, PurePosixPath
from typing import Any

from pydantic_core import CoreSchema, SchemaValidator, core_schema
from pydantic_core.core_schema import no_info_after_validator_function as after
from pydantic_core.core_schema import no_info_before_validator_function as before

from ashcore.engine.tasks.matrix import MAX_COMBINATIONS, value_key
from ashcore.engine.tasks.task import show_value
from ashcore.files.documents import Document, fold
from ashcore.files.validation import validated, with_known_keys

_LONGEST_TIMEOUT = 30 * 24 * 3600
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "hr": 3600, "day": 86400, "week": 7 * 86400}


def _target(text: str) -> str:
    module, colon, function = (part.strip() for part in text.partition(":"))
    names = [*module.split("."), *function.split(".")]
    if module.endswith(".py") or "/" in module:
        dotted = module.removesuffix(".py").strip("./").replace("/", ".")
        example = f"as in '{dotted}:{function or 'analyse'}'"
        raise ValueError(f"should name a module, {example}; to run a whole file, use 'script'")
    if not (colon and all(re.fullmatch(r"[\w-]+", name) for name in names)):
        raise ValueError(f"should be 'module:function', not '{text}'")
    return f"{module}:{function}"


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    return text


def _path(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("should be a path")
    return text.strip().replace("\\", "/")


def _output(path: str) -> str:
    if PurePath(path).is_absolute() or ".." in path.split("/"):
        raise ValueError(f"should be a path inside the book, not '{path}'")
    return path


def _choices(values: list[Any]) -> list[Any]:
    if not values:
        raise ValueError("should list one value or more")
    seen = set()
    for value in values:
        if value != value:
            raise ValueError("cannot list NaN, which equals nothing")
        if value_key(value) in seen:
            raise ValueError(f"lists {show_value(value)} twice")
        seen.add(value_key(value))
    return values


def _seconds(age: Any) -> float:
    text = str(age).strip().lower()
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]+?)s?", text)
    units = [size for unit, size in _UNITS.items() if found and unit.startswith(found[2])]
    if text != "forever" and not (found and units):
        raise ValueError(f"should be a time such as 30m, 12h or 7d, or 'forever', not '{age}'")
    return float(found[1]) * units[0] if found else math.inf


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"'{name}' is not an encoding; examples are cp1252 and gbk") from None


def _file_or_options(value: Any) -> Any:
    return value if isinstance(value, dict) else {"file": _output(_path(str(value or "")))}


def _options_that_fit(output: dict[str, Any]) -> dict[str, Any]:
    if not output["file"].lower().endswith((".csv", ".tsv")):
        if output.keys() & {"separator", "decimal", "header_row"}:
            raise ValueError("'separator', 'decimal' and 'header_row' are for CSV files")
        if "encoding" in output and not output["file"].lower().endswith(".txt"):
            raise ValueError("'encoding' is for CSV and text files")
    return output


def _one_of(recase: Callable[[str], str], *words: str) -> CoreSchema:
    choices = core_schema.literal_schema([*words])
    return before(lambda word: recase(word.strip()) if isinstance(word, str) else word, choices)


def _one_or_many(item: CoreSchema) -> CoreSchema:
    items = core_schema.list_schema(item)
    return before(lambda value: [value] if isinstance(value, str) else value, items)


def _mapping(values: dict[str, CoreSchema], required: str = "") -> CoreSchema:
    """Return the schema of a mapping with the keys of `values`. A blank value counts as absent."""

    def given(data: Any) -> Any:
        if isinstance(data, dict):
            data = {k: v for k, v in data.items() if v is not None or fold(k) not in values}
        return with_known_keys([*values], data)

    fields = {
        key: core_schema.typed_dict_field(value, required=key == required)
        for key, value in values.items()
    }
    return before(given, core_schema.typed_dict_schema(fields))


_text = partial(core_schema.str_schema, coerce_numbers_to_str=True)
_PATH = after(_path, _text())
_WORD = _text(strip_whitespace=True, min_length=1)
_CHARACTER = _text(min_length=1, max_length=1)

_OUTPUT_OPTIONS: dict[str, CoreSchema] = {
    "file": after(_output, _PATH),
    "encoding": after(_codec, _text()),
    "separator": before(lambda value: "\t" if value in ("tab", "\\t") else value, _CHARACTER),
    "decimal": core_schema.literal_schema([".", ","]),
    "header_row": core_schema.int_schema(ge=1, le=1_000_000),
}
_OUTPUT = before(_file_or_options, after(_options_that_fit, _mapping(_OUTPUT_OPTIONS, "file")))

_KEYS: dict[str, CoreSchema] = {
    "run": after(_target, _text()),
    "script": _PATH,
    "with": core_schema.dict_schema(_text()),
    "matrix": core_schema.dict_schema(_WORD, after(_choices, core_schema.list_schema())),
    "args": _one_or_many(_text()),
    "outputs": core_schema.dict_schema(_WORD, _OUTPUT),
    "cwd": _PATH,
    "tier": _one_of(str.upper, "S", "B", "P", "W"),
    "timeout": core_schema.float_schema(gt=0, le=_LONGEST_TIMEOUT),
    "inputs": _one_or_many(_PATH),
    "max_age": before(_seconds, core_schema.float_schema()),
    "publish": _one_of(str.lower, "shown", "all"),
    "needs": _one_or_many(_WORD),
    "volatile": _one_or_many(_WORD),
    "volatile_output": _one_or_many(after(_pattern, _text())),
}
_ANALYSIS_FILE = SchemaValidator(_mapping(_KEYS))


def analysis_fields(document: Document) -> dict[str, Any]:
    """Return the fields of `Task` that the file sets, and its `matrix`."""
    fields: dict[str, Any] = validated(_ANALYSIS_FILE.validate_python, document)
    script, arguments = fields.get("script", ""), fields.pop("with", {})
    matrix, options = fields.pop("matrix", {}), fields.pop("outputs", {})
    if bool(script) == ("run" in fields):
        raise document.error([], "give either 'run: module:function' or 'script: file.py'")
    if script and arguments:
        raise document.error(["with"], "a script takes 'args', a list for its command line")
    if not script and (options or fields.get("args")):
        cause = "is for scripts; a function takes 'with' and returns values"
        raise document.error(["outputs" if options else "args"], cause)
    if script and matrix:
        raise document.error(["matrix"], "is for functions, which take each parameter by name")
    for name in matrix:
        if fold(name) in map(fold, arguments):
            raise document.error(["matrix", name], "is in 'with' too; keep one of them")
    if (count := math.prod(map(len, matrix.values()))) > MAX_COMBINATIONS:
        cause = f"has {count:,} combinations, and the limit is {MAX_COMBINATIONS:,}"
        raise document.error(["matrix"], cause)
    if script.lower().endswith(".ipynb"):
        fields.setdefault("cwd", str(PurePosixPath(script).parent))
    files = {key: each.pop("file") for key, each in options.items()}
    return dict(fields, arguments=arguments, matrix=matrix, outputs=files, output_options=options)
