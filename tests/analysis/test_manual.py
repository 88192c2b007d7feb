"""The second game lives in the manual, and the manual's examples are its tests."""

import doctest
import re

from tests.support import manual


def test_your_game():
    page = manual("your-game.md")
    names = {"__name__": "__main__"}
    [rules] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(rules, names)
    sessions = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(sessions, names, "your-game.md", None, 0)
    result = doctest.DocTestRunner().run(examples)
    assert (result.failed, result.attempted) == (0, page.count("\n>>> "))
