"""Puts start and end markers around a claim's Markdown without changing how it parses."""

import re

_BLOCK_LEAD = re.compile(r"\s*(?:(?:[-*+]|\d+[.)]|\#{1,6})[ \t]+(?:\[[ x]\] )?|[>|][ \t]*)*")
_BLOCK_TAIL = re.compile(r"(?:[ \t]*\||[ \t]+\{[#.:][^{}]*\})?\s*\Z")
_OPENS_BOX = re.compile(r"\s*?([ \t]*)(?:```|~~~|!!!|\?\?\?|===|\$\$|<div|<table)")
_CLOSES_BOX = re.compile(r"(?m)^([ \t]*)(?:`{3,}|~{3,}|\$\$|</div>|</table>)\s*\Z")


def enclose(body: str, start: str, end: str) -> str:
    """Wrap `body` in two markers. Next to a code fence, a marker gets its own paragraph."""
    if closing := _CLOSES_BOX.search(body):
        body = f"{body.rstrip()}\n\n{closing[1]}{end}\n"
    else:
        body = _BLOCK_TAIL.sub(lambda tail: end + tail[0], body, count=1)
    if opening := _OPENS_BOX.match(body):
        return f"\n{opening[1]}{start}\n\n{body}"
    return _BLOCK_LEAD.sub(lambda lead: lead[0] + start, body, count=1)
