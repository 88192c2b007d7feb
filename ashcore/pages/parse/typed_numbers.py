"""Finds the numbers that were typed into prose, and reads how each one is written."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from html import unescape
from typing import NamedTuple

from ashcore.pages.model.placeholders import with_dollars

Span = tuple[int, int]

_MONTH = (
    r"(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(?:[a-z]*(?:ry|ch|il|e|y|st|ber)|t?\.?)\b"
)
_PART_OF_A_BOOK = (
    r"chapters?|sections?|parts?|appendix|steps?|figures?|figs?\.|tables?|equations?|eqs?\."
    r"|exercises?|examples?|theorems?|problems?|questions?|lectures?|pages?|pp?\.|lines?|volume"
    r"|versions?|release|python|numpy|pandas|route|room|no\."
)
_NUMBERED_THING = r"Model|Type|Case|Class|Group|Stage|Phase|Panel|Player|Method|Option|Week|Day"
_UP_TO = r"(?:(?:--?|–)\d+(?![\d%]|[.,]\d))?"  # This is the end of a range, as in "pages 71-78".
_EXEMPT = re.compile(
    rf"""
      ^[ \t>\0]*(?:[-*+][ ]+)*\d+[.)][ ]                  # a list marker
    | ^[ \t>]*\#+[ ]*\d+(?:(?:\.\d+)+\.?|[.):]|(?=[ ]+[A-Z]))   # a heading's section number
    | (?:\b(?i:{_PART_OF_A_BOOK})[ \xa0]|§[ ]?)\(?\d+(?:\.\d+)*(?![\d,]*%){_UP_TO}
    | \b(?:{_NUMBERED_THING})[ \xa0]\d(?![\d%]|[.,]\d){_UP_TO}
    | <su[bp]>\d\d?</su[bp]> | (?<=[A-Za-z])\^\d\b          # an index or a power
    | (?<=\b(?:19|20)\d\d)[-–/]\d\d(?![\d%-]|[.,/]\d)       # the end of "1971-78"
    | 第[ ]?\d+(?:\.\d+)*[ ]?[章节節部页] | [图圖表][ ]?\d+(?:[.-]\d+)*
    | \d{{4}}[ ]?年 | \d+[ ]?月(?:[ ]?\d+[ ]?日)?
    | !?\[(?:(?!\n\s*\n)[^\[\]])*\](?:\([^)]*\)|\[[^\]]*\])  # a link or image
    | ^[ ]*\[[^\]^]+\]:.* | \[\^[^\]]+\]                  # a link's definition, a footnote's label
    | (?a:\b)(?:https?://|www\.)\S+
    | <a\b.*?</a> | </?[A-Za-z][^<>]*> | &\#?\w+;
    | \{{:?[ ]*(?:[\#.]|[\w-]+=)[^{{}}]*\}}                   # an attribute list
    | :[\w+-]+: | \+\+\S+\+\+ | --8<--.*
    | (?<![\d.\\])(?a:\b)[A-Za-z_][A-Za-z_0-9]*[0-9](?:\.\d+)*
    | (?a:\b[A-Za-z]{{2,}}-\d+)                           # names such as p0 and SHA-256
    | \d+(?:\.\d+){{2,}} | \d{{4}}-\d\d-\d\d | \d\d?/\d\d?/\d{{2,4}}  # a version or date
    | \b\d{{3}}-\d{{4}}\b | [０-９．]+ | \d+[万亿]\d+ | \d\d?:\d\d(?!\d)
    | \b{_MONTH}[ ]\d\d?(?![\d%]|[.,]\d){_UP_TO} | (?<![\d.,])\d\d?[ ]{_MONTH}
    | [\d.,]*\d(?:-(?!to\b|and\b)[A-Za-z]{{2}}|(?:st|nd|rd|th|D|['’]?s)(?![A-Za-z]))  # 45-degree
    """,
    re.VERBOSE | re.MULTILINE,
)
_NUMBER = re.compile(
    r"""(?P<sign>(?<![\w)\]}%-])[-−])?
    (?P<digits>(?:\d{1,3}(?:(?P<group>,|\{,\}|\\,|[\ \xa0\u2009\u202f])\d{3}(?!\d))+|\d+)(?:\.\d+)?
      | (?<![\w.])\.\d+)
    (?P<power>[eE][-+]?\d+)?(?P<percent>\\?%)?""",
    re.VERBOSE,
)
_SCALES = {
    "thousand": 3,
    "million": 6,
    "billion": 9,
    "trillion": 12,
    "k": 3,
    "K": 3,
    "M": 6,
    "bn": 9,
}
_SCALES |= {"千": 3, "万": 4, "萬": 4, "百万": 6, "千万": 7, "亿": 8, "億": 8, "万亿": 12}
_SCALE = re.compile(rf"[$*]*\s?({'|'.join(sorted(_SCALES, key=len)[::-1])})(?![a-z])")
_PER_CENT = re.compile(r"[$*]*\s?(?:\\?[%％]|per ?cent|个百分点)")
_HEDGE = re.compile(
    r"(?i)(?:about|around|roughly|approx\w*|nearly|almost|close to|some|[~≈约約近])[\s$\\€£¥*]*\Z"
)
_BOUND = re.compile(
    r"(?i)(?:\b(?:than|above|below|at (?:least|most)|as \w+ as|exceeds?)"
    r"|超过|[大小高低]于)[\s$\\€£*]*\Z"
)
# After such words, `n = 3` is another case or somebody else's, and says nothing of the variable.
_SUPPOSING = re.compile(
    r"(?i)\b(?:if|when\w*|unless|suppos\w+|assum\w+|try|cases?|example|instance|instead|say|would"
    r"|consider|repeat|compare|e\.g|or|then|last|previous\w*|earlier|others?|many|some|prefer|they"
    r"|their|had|setting|taking|putting|choosing)\b"
    r"|\bfor \W*\w+\W*\Z|如果|假[设如]|若|当|例如|去年|以前|之前"
)
_OF_OTHERS = re.compile(r"(?i)\(\d{4}\w?\)|\[@|\b(?:reported|et al|by default)\b|默认")
_OF_A_YEAR = re.compile(r"(?i)\b(?:in|of|since|from|the|by|until|for|to|and|year|\w+ber|\w+ary) \Z")
_RELATION = r"(?:[=<>≈]|\\(?:approx|[lg]eq?|simeq|sim|pm))\s*"
_INTERVAL = re.compile(r"[\[(]\$?(?P<low>-?[\d.]+)%?, ?(?P<high>-?[\d.]+)%?\$?[\])]")
_NAMED = re.compile(r"(?<![\w^_{\\.])(?<![-+*/] )(?<![-+*/])\\?([^\W\d]\w*)[`$]?\s*=\s*\$?\Z")
_GOES_ON = re.compile(r"\s*(?:[-+*/^_(×]|\\(?:times|cdot|frac|[lc]?dots)|,\s*(?:\d|\\l?dots))")
_SENTENCE_END = re.compile(
    r"""[.!?]["')*]*\s+(?=[^\sa-z\d])|[。！？]|<!--.*?-->|\n[ \t>]*(?:\n|[-*+|#]|\d+\. )"""
)
_LONGEST_SENTENCE = 300
_PAGE_OF_TEXT = 3000


class TypedNumber(NamedTuple):
    text: str  # This is the number as typed, with its sign and any per cent sign.
    before: str  # These are the parts of its sentence, as Markdown.
    after: str
    value: Decimal
    is_in_maths: bool
    start: int
    line: int = 0
    cells_above: int = 0
    cells_above_last: int = 0  # So many cells stand above the page's last number with this text.
    gaps: tuple[int, int] = (0, 0)  # So many characters part it from the cells above and below.

    @property
    def parts(self) -> re.Match[str]:
        found = _NUMBER.fullmatch(self.text)
        assert found
        return found

    @property
    def decimals(self) -> int:
        return len(self.parts["digits"].partition(".")[2])

    @property
    def digits(self) -> int:
        """Return how many digits tell it from others. Zeros that end a whole number do not."""
        digits = re.sub(r"\D", "", self.parts["digits"]).lstrip("0")
        return max(len(digits if self.decimals > 1 else digits.rstrip("0")), 1)

    @property
    def power_of_ten(self) -> int:
        """Return 6 for "3 million", -2 for "3%" or "3 per cent", and 0 for a plain number."""
        if power := re.match(r"\s*(?:\\times|\\cdot|×)\s*10\^\{?(-?\d{1,2})", self.after):
            return int(power[1])
        is_share = self.parts["percent"] or _PER_CENT.match(self.after)
        if is_share or self.before.endswith("百分之"):
            return -2
        return _SCALES[scale[1]] if (scale := _SCALE.match(self.after)) else 0

    def is_far_from(self, cell: int, pages: float = 1) -> bool:
        """Return whether more `pages` of text lie between it and a cell, counted from 1."""
        return self.gaps[cell > self.cells_above] > pages * _PAGE_OF_TEXT

    @property
    def is_rough(self) -> bool:
        return bool(_HEDGE.search(self.before))

    @property
    def is_supposed(self) -> bool:
        """Return whether it is a bound, a case to think about, or somebody else's figure."""
        is_rejected = re.search(r"\b(?:too|would)\b|太|过于", self.after)
        is_a_case = self.name and (_SUPPOSING.search(self.before) or is_rejected)
        is_cited = _OF_OTHERS.search(f"{self.before} {self.after}")
        return bool(_BOUND.search(self.before) or is_a_case or is_cited)

    @property
    def is_in_a_range(self) -> bool:
        """Return whether it is an end of a range, as in "14–15" or "between 14 and 15"."""
        link = r"(?: ?(?:--?|[–—~至到]) ?| to | and | or )"
        return bool(re.search(rf"\d{link}\Z", self.before) or re.match(rf"{link}\d", self.after))

    @property
    def is_at_a_decimal_comma(self) -> bool:
        """Return whether it may be one half of a number such as "41,04"."""
        has_comma = re.search(r"\d,\Z", self.before) or re.match(r",\d", self.after)
        return bool(has_comma) and not self.decimals

    @property
    def is_added_to_a_symbol(self) -> bool:
        """Return whether it is a term of a formula such as `N - 2.25`, and so likely a constant."""
        return self.is_in_maths and bool(
            re.search(r"(?<![A-Za-z\\])[A-Za-z] ?[-+] ?\Z", self.before)
        )

    @property
    def rounds_a_quoted_number(self) -> bool:
        """Return whether its sentence quotes it with more digits, as in "`86.415` is about 86"."""
        quoted = re.findall(r"`(-?\d+\.\d+)`", f"{self.before} {self.after}")
        return any(round(float(each), self.decimals) == float(self.value) for each in quoted)

    @property
    def is_money(self) -> bool:
        is_priced = not self.is_in_maths and re.search(r"(?:[$€£¥]|&#36;)\Z", self.before)
        return bool(is_priced or re.match(r" ?(?:dollar|euro|pound|cent|美?元)", self.after))

    @property
    def end_of_interval(self) -> str:
        """Return "low" or "high" for a number in `[1, 2]`, and "" for any other."""
        at = len(self.before)
        for found in _INTERVAL.finditer(f"{self.before}0{self.after}"):
            if end := next((each for each in ("low", "high") if found.start(each) == at), ""):
                return end
        return ""

    @property
    def is_in_a_set(self) -> bool:
        """Return whether it is one of several numbers in braces, as in `\\{1, 2, 3\\}`."""
        return bool(
            re.search(r"\\\{[-\d.,\\\s]*\Z", self.before)
            and re.match(r"[-\d.,\\\s]*\}", self.after)
        )

    @property
    def precedes_an_interval(self) -> bool:
        return bool(_INTERVAL.search(self.after))

    @property
    def name(self) -> str:
        """Return `n` if the text says `n = 3`, and the number is the whole right side."""
        found = _NAMED.search(self.before[-40:])
        goes_on = _GOES_ON.match(self.after) or (
            self.is_in_maths and re.match(r"\s*[\w\\{]", self.after)
        )
        return found[1] if found and not goes_on else ""

    @property
    def sentence(self) -> tuple[str, str]:
        """Return the words before and after the number, as a report shows them."""
        return _readable(self.before).lstrip(" #>-*|"), _readable(self.after).rstrip(" |")


def typed_numbers(
    text: str, skipped: Iterable[Span], formulas: Iterable[Span]
) -> Iterator[TypedNumber]:
    """Yield the numbers outside the `skipped` spans. Some may be in code.

    `formulas` are the spans of the LaTeX in inline maths.
    """

    def blank(match: re.Match[str]) -> str:
        is_emphasis = re.fullmatch(r"_+\d+", match[0])
        return match[0] if is_emphasis else re.sub(r".", " ", match[0])

    kept, edges = list(text), dict[int, Span]()
    for start, end in skipped:
        kept[start:end] = re.sub(r".", "\0", text[start:end])
    for start, end in formulas:
        edges |= dict.fromkeys(range(start, end), (start, end))
    for found in _NUMBER.finditer(_EXEMPT.sub(blank, "".join(kept))):
        start, end = found.span()
        before = _SENTENCE_END.split(text[max(start - _LONGEST_SENTENCE, 0) : start + 1])[-1][:-1]
        after = text[end : end + _LONGEST_SENTENCE]
        if stop := _SENTENCE_END.search(after):
            after = after[: stop.start() + (stop[0][0] not in "\n<")]
        before, after = with_dollars(before), with_dollars(after)
        digits = re.sub(r"[^\d.]", "", found["digits"]) + (found["power"] or "")
        value = Decimal(("-" if found["sign"] else "") + digits)
        number = TypedNumber(found[0], before, after, value, start in edges, start)
        left, right = edges.get(start, (start, end))
        is_listed = _is_quantity(number, text[left:start], text[end:right]) and not _is_year(number)
        if is_listed and len(digits) < 40 and abs(value.adjusted()) < 300:
            yield number


def _is_quantity(number: TypedNumber, before: str, after: str) -> bool:
    """Return whether a number in a formula may be a result, and is no index, power or factor."""
    if re.search(r"[_^]\s*(?:\{[^{}]*)?\Z|\\[hv]space\{\Z", before):
        return False
    stands_alone = re.search(rf"(?:\A\s*(?:\\\$)?|{_RELATION})\Z", before) and not after.strip(
        " .,"
    )
    return bool(stands_alone) or number.digits > 2 or (number.digits > 1 and number.decimals > 0)


def _is_year(number: TypedNumber) -> bool:
    if not re.fullmatch(r"(?:1[5-9]|20)\d\d", number.text) or number.is_in_maths:
        return False
    is_amount = re.search(r"(?:[=$€£¥]|&#36;)\s*\Z", number.before) or number.is_rough
    is_count = re.match(r" [a-z]{3,}s\b| ?[个次人]", number.after) and not _OF_A_YEAR.search(
        number.before
    )
    return not (is_amount or is_count)


def _readable(markdown: str) -> str:
    text = re.sub(r"(?s)\{%.*?(?:%\}|\Z)|\A[^{]*%\}|</?[A-Za-z][^<>]*>", "", markdown)
    text = re.sub(r"\{\{ (?:_ashcore_target|indexed)\(.*?\}\}", "", text)
    text = re.sub(
        r"\{\{.*?\}\}", "…", re.sub(r"\]\([^()]*\)|\*\*", lambda m: m[0][:1].strip("*"), text)
    )
    return re.sub(r"\s+", " ", re.sub("[\U000f0000-\U000fffff]", "", unescape(text)))
