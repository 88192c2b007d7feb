"""Defines times and durations that keep nanoseconds, which Python's own types would drop."""

import datetime
import re


class FineDuration(datetime.timedelta):
    nanoseconds = 0  # This is the part of the duration beyond whole microseconds.

    @classmethod
    def read(cls, nanoseconds: str | int) -> "FineDuration":
        made = cls(microseconds=int(nanoseconds) // 1000)
        made.nanoseconds = int(nanoseconds) % 1000
        return made

    def total_seconds(self) -> float:
        return (self // datetime.timedelta(microseconds=1) * 1000 + self.nanoseconds) / 10**9

    def __str__(self) -> str:
        whole = super().__str__().partition(".")[0]
        return f"{whole}.{self.microseconds:06}{self.nanoseconds:03}"


class FineMoment(datetime.datetime):
    _text = ""

    @classmethod
    def read(cls, text: str) -> datetime.datetime:
        if not re.search(r"\.\d{7}", text):
            return datetime.datetime.fromisoformat(text)
        made = cls.fromisoformat(text)
        made._text = text
        return made

    def isoformat(self, sep: str = "T", timespec: str = "auto") -> str:
        is_whole = self._text and timespec == "auto"
        return self._text.replace("T", sep) if is_whole else super().isoformat(sep, timespec)
