from datetime import date
from fractions import Fraction

from ashcore import Figure, File, Table, check, warn


def analyse(n: int) -> dict[str, object]:
    print("n is", n)
    check(n > 0, "n is positive")
    warn("small", "n is small")
    return {
        "n": n,
        "others": [0.5, float("nan"), Fraction(1, 3), date(2000, 1, 2), {1: "one"}],
        "table": Table(["k", "v"], [["=a", 0.25]], "A table", formats={"v": ".0%"}),
        "chart": Figure('<svg viewBox="0 0 9 9"><rect id="r" width="3" height="3"/></svg>'),
        "file": File("note.txt", "note"),
    }
