import re

import pytest

from ashcore import Figure
from tests.support import manual

MANUAL = manual("charts.md")
FIRST, *OTHERS = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


def run(example):
    names = {}
    exec(example, names)
    return names


def test_the_first_example_is_an_analysis():
    assert 'data-value="14"' in run(FIRST)["analyse"]()["chart"].svg


@pytest.mark.parametrize("example", OTHERS, ids=lambda example: example.split()[3])
def test_each_example_draws_its_data(example):
    assert "data-value" in Figure(run(example)["chart"]).svg
