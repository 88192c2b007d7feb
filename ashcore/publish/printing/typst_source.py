"""Writes Python values as Typst source. `string` escapes text, so that it is never run as code."""

import re

_SPECIAL = re.compile(r'[\\"\x00-\x1f\x85\u2028\u2029]')


def string(text: str) -> str:
    return '"' + _SPECIAL.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", text) + '"'


def array(items: list[str]) -> str:
    return f"({''.join(f'{item},' for item in items)})"


def flag(value: bool) -> str:
    return "true" if value else "false"
