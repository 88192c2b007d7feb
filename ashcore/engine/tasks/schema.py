"""Validates an analysis file, and returns its keys as the fields of a task."""

import codecs
import math
import re
from collections.abc import Callable
from pathlib import PurePath, PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from ashcore.engine.tasks.matrix import MAX_COMBINATIONS, value_key
from ashcore.engine.tasks.task import DEFAULT_TIMEOUT, show_value
from ashcore.files.documents import Document, fold
from ashcore.files.models import Model, validate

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


def _recased(convert: Callable[[str], str]) -> BeforeValidator:
    return BeforeValidator(lambda word: convert(word.strip()) if isinstance(word, str) else word)


_ONE_OR_MANY = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_TAB_BY_NAME = BeforeValidator(lambda value: "\t" if value in ("tab", "\\t") else value)
_Path = Annotated[str, AfterValidator(_path)]
_Pattern = Annotated[str, AfterValidator(_pattern)]
_Word = Annotated[str, AfterValidator(str.strip), Field(min_length=1)]


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"'{name}' is not an encoding; examples are cp1252 and gbk") from None


class _Output(Model):
    file: Annotated[_Path, AfterValidator(_output)]
    encoding: Annotated[str, AfterValidator(_codec)] | None = None
    separator: Annotated[str, _TAB_BY_NAME, Field(min_length=1, max_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    header_row: Annotated[int, Field(ge=1, le=1_000_000)] | None = None

    @model_validator(mode="after")
    def _fits_its_file(self) -> Self:
        if not self.file.lower().endswith((".csv", ".tsv")):
            if self.separator or self.decimal or self.header_row:
                raise ValueError("'separator', 'decimal' and 'header_row' are for CSV files")
            if self.encoding and not self.file.lower().endswith(".txt"):
                raise ValueError("'encoding' is for CSV and text files")
        return self


def _file_or_options(value: Any) -> Any:
    return value if isinstance(value, dict) else {"file": _output(_path(str(value or "")))}


class _AnalysisFile(Model):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    run: Annotated[str, AfterValidator(_target)] | None = None
    script: _Path | None = None
    arguments: dict[str, Any] = Field({}, alias="with")
    matrix: dict[_Word, Annotated[list[Any], AfterValidator(_choices)]] = Field({})
    args: Annotated[list[str], _ONE_OR_MANY] = Field([])
    outputs: dict[_Word, Annotated[_Output, BeforeValidator(_file_or_options)]] = Field({})
    cwd: _Path = "."
    tier: Annotated[Literal["S", "B", "P", "W"], _recased(str.upper)] = "S"
    timeout: float = Field(DEFAULT_TIMEOUT, gt=0, le=_LONGEST_TIMEOUT)
    inputs: Annotated[list[_Path], _ONE_OR_MANY] | None = None
    max_age: Annotated[float, Field(allow_inf_nan=True), BeforeValidator(_seconds)] | None = None
    publish: Annotated[Literal["shown", "all"], _recased(str.lower)] | None = None
    needs: Annotated[list[_Word], _ONE_OR_MANY] = Field([])
    volatile: Annotated[list[_Word], _ONE_OR_MANY] = Field([])
    volatile_output: Annotated[list[_Pattern], _ONE_OR_MANY] = Field([])

    @model_validator(mode="before")
    @classmethod
    def _blank_means_absent(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = {"with", *cls.model_fields}
        return {k: v for k, v in data.items() if v is not None or fold(k) not in known}


def analysis_fields(document: Document) -> dict[str, Any]:
    fields = validate(_AnalysisFile, document)
    if bool(fields.run) == bool(fields.script):
        raise document.error([], "give either 'run: module:function' or 'script: file.py'")
    if fields.script and fields.arguments:
        raise document.error(["with"], "a script takes 'args', a list for its command line")
    for key in ("outputs", "args"):
        if fields.run and getattr(fields, key):
            cause = "is for scripts; a function takes 'with' and returns values"
            raise document.error([key], cause)
    if fields.script and fields.matrix:
        raise document.error(["matrix"], "is for functions, which take each parameter by name")
    for name in fields.matrix:
        if fold(name) in map(fold, fields.arguments):
            raise document.error(["matrix", name], "is in 'with' too; keep one of them")
    if (count := math.prod(map(len, fields.matrix.values()))) > MAX_COMBINATIONS:
        cause = f"has {count:,} combinations, and the limit is {MAX_COMBINATIONS:,}"
        raise document.error(["matrix"], cause)
    options = {key: each.model_dump(exclude_none=True) for key, each in fields.outputs.items()}
    files = {key: each.pop("file") for key, each in options.items()}
    if "cwd" not in fields.model_fields_set and (fields.script or "").lower().endswith(".ipynb"):
        fields = fields.model_copy(update={"cwd": str(PurePosixPath(fields.script or "").parent)})
    return fields.model_dump() | {"outputs": files, "output_options": options}
