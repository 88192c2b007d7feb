"""Notices when the author's code asks for the date or the time of day.

Reading the clock makes no system call, so Python's own functions are wrapped. Libraries read it for
their logs and metadata, so a call counts only if the author's code made it, or asked a library for
"now" or "today". `time.time` is taken for a stopwatch, and does not count, unless the task also
has a moment from elsewhere to compare it with, as in `time.time() - os.path.getmtime(path)`.
"""

import ctypes
import dis
import gc
import re
import sys
import time
from collections.abc import Callable
from functools import lru_cache, partial
from time import time as _seconds_now  # Keep the real function, as `trace_time` replaces it.
from types import CodeType
from typing import Any

from ..stack import callers
from .tracer import Tracer
from .wrappers import replace_function

_WORDS_FOR_NOW = {"now", "utcnow", "today", "yesterday", "tomorrow"}
# Using one of these attributes, as in `datetime.now().year`, reads the date but not the time.
_PARTS_OF_DATE = {
    *("date", "year", "month", "day", "weekday", "isoweekday", "isocalendar", "toordinal"),
    *("normalize", "tm_year", "tm_mon", "tm_mday", "tm_wday", "tm_yday"),
}
_FORMAT_OF_DATE = re.compile(r"(?:[^%]|%[-#]?[aAbBCdDeFGhjmuUVwWxyY%])*")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_MAKERS_OF_TIMESTAMPS = {"timestamp", "mktime", "timegm"}
_MAKERS_OF_DATES = {"to_datetime", "Timestamp", "datetime64", "from_epoch"}
_SECONDS_LIKE_NOW = 5  # Converting a timestamp this close to the present is reading the clock.


def trace_time(tracer: Tracer) -> None:
    def convert(original: Callable[..., Any], *given: Any) -> Any:
        if not given or given[0] is None or _is_like_now(given[0]):
            _note(tracer, partial(_present, is_utc=original.__name__ == "gmtime"))
        return original(*given)

    def write_out(original: Callable[..., Any], *given: Any) -> Any:
        if len(given) == (original.__name__ == "strftime"):
            _note(tracer, _present, bool(given and _FORMAT_OF_DATE.fullmatch(str(given[0]))))
        return original(*given)

    def count_seconds(original: Callable[[], Any]) -> Any:
        frame = sys._getframe(2)  # Skip this function and its wrapper to reach the caller.
        if tracer.is_own_code(frame) and not tracer.is_off():
            tracer.note_seconds("now")
            has_timestamp = not _MAKERS_OF_TIMESTAMPS.isdisjoint(frame.f_code.co_names)
            if has_timestamp or _makes_a_date(frame.f_code, frame.f_lineno):
                tracer.note_seconds("then")
        return original()

    for name in ("time", "time_ns"):
        replace_function(time, name, count_seconds)
    for name in ("localtime", "gmtime", "ctime"):
        replace_function(time, name, convert)
    for name in ("strftime", "asctime"):
        replace_function(time, name, write_out)


def trace_datetime(tracer: Tracer, module: Any) -> None:
    """Patch `date` and `datetime` in place, so that methods such as `now()` are recorded."""

    def wrap(owner: type, name: str) -> None:
        # Edit the class's real dict, because a class written in C refuses `setattr`.
        methods = gc.get_referents(vars(owner))[0]
        original, takes_seconds = methods[name], name.endswith("timestamp")

        def traced(cls: type, *given: Any, **named: Any) -> Any:
            method = original.__get__(None, cls)
            if takes_seconds and not (given and _is_like_now(given[0])):
                return method(*given, **named)
            # `today` calls `fromtimestamp`, which must not be recorded twice.
            with tracer.paused():
                answer = method(*given, **named)
            is_date = not isinstance(answer, module.datetime)
            zone = module.UTC if name.startswith("utc") else getattr(answer, "tzinfo", None)
            day = answer.year, answer.month, answer.day
            _note(tracer, lambda: module.datetime(*day, tzinfo=zone), is_date)
            return answer

        traced.__name__, traced.__qualname__ = name, f"{owner.__name__}.{name}"
        methods[name] = classmethod(traced)
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))

    for name in ("today", "fromtimestamp"):
        wrap(module.date, name)
    for name in ("now", "utcnow", "fromtimestamp", "utcfromtimestamp"):
        wrap(module.datetime, name)


def _is_like_now(seconds: object) -> bool:
    return isinstance(seconds, int | float) and abs(seconds - _seconds_now()) < _SECONDS_LIKE_NOW


def _present(is_utc: bool = False) -> Any:
    import datetime

    return datetime.datetime.now(datetime.UTC if is_utc else None)


def _note(tracer: Tracer, moment: Callable[[], Any], is_date: bool = False) -> None:
    """Record that the author's code read the date or the time of day, if it did.

    `moment` returns a datetime on the day that was read, in the time zone that the code used.
    """
    frames = [] if tracer.is_off() else callers()
    for depth, frame in enumerate(each for each in frames if each.f_code.co_filename != "<string>"):
        if tracer.is_own_code(frame):
            asks_for_now, keeps_only_date = _read_call(frame.f_code, frame.f_lasti)
            if depth == 0 and (is_date or keeps_only_date):
                _note_day(tracer, moment)
            elif depth == 0 or asks_for_now:
                tracer.once("unrepeatable", "reads the time of day")
            return


def _note_day(tracer: Tracer, moment: Callable[[], Any]) -> None:
    with tracer.paused():
        start = moment().replace(hour=0, minute=0, second=0, microsecond=0)
        end = start.combine(start.fromordinal(start.toordinal() + 1), start.timetz())
    tracer.once("day", str(start.timestamp()), str(end.timestamp()))


@lru_cache(maxsize=1024)
def _read_call(code: CodeType, offset: int) -> tuple[bool, bool]:
    """Inspect the bytecode of the call at `offset`, and return two flags.

    The first says whether the call names the present, as `pd.to_datetime("today")` does. The second
    says whether only the date is used, as in `datetime.now().strftime("%Y")`.
    """
    steps = [*dis.get_instructions(code)]
    first, last = _span([each for each in steps if each.offset <= offset][-1])
    inside = [each for each in steps if first <= _span(each)[0] and _span(each)[1] <= last]
    loaded = (each.argval for each in inside if each.opname in ("LOAD_CONST", *_ATTRIBUTE_LOADS))
    words = {each.lower() for each in loaded if type(each) is str}
    after = [each for each in steps if each.offset > offset and each not in inside][:2]
    part, argument = [*(each.argval for each in after), None, None][:2]
    if not (after and after[0].opname in _ATTRIBUTE_LOADS):
        part = None
    is_formatted = part == "strftime" and after[1].opname == "LOAD_CONST"
    is_date = part in _PARTS_OF_DATE or (is_formatted and _FORMAT_OF_DATE.fullmatch(str(argument)))
    return not words.isdisjoint(_WORDS_FOR_NOW), bool(is_date)


@lru_cache(maxsize=1024)
def _makes_a_date(code: CodeType, line: int) -> bool:
    """Return whether a line turns seconds into a date, as `pd.to_datetime(time.time())` does."""
    on_line = (each for each in dis.get_instructions(code) if _span(each)[0][0] == line)
    return any(each.argval in _MAKERS_OF_DATES for each in on_line if type(each.argval) is str)


def _span(step: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]]:
    """Return the (line, column) at which an instruction's source code starts, and where it ends."""
    line, end_line, column, end_column = (each or 0 for each in step.positions or [0] * 4)
    return (line, column), (end_line, end_column)
