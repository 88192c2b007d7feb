"""Each combination of a `matrix` is a task."""

import json
import shlex

import pytest

from ashcore.engine.schedule.control import Listener
from ashcore.engine.tasks.book import BookTasks
from ashcore.errors import InputError
from tests.engine.runs import Run

FILE = "config/analyses/growth.yml"
HEAD = "run: growth:f\nwith: {years: 2}\n"


@pytest.fixture
def growth(book):
    book.write(
        "growth.py", "def f(years, rate: float, kind): return {'v': f'{years * rate}{kind}'}"
    )
    book.write(FILE, HEAD + "matrix: {rate: [1, 0.5], kind: [a/b, c d]}")
    return book


class Started(Listener, list):
    def started(self, task, *_):
        self.append(task.label)


def test_each_combination_is_cached_and_can_be_used(growth):
    growth.analysis(
        "a", "return result('growth', kind='c d', rate=1.0)", top="from ashcore import *"
    )
    run = Run(growth)
    assert list(run.values.values()) == ["2.0c d", "2.0a/b", "2.0c d", "1.0a/b", "1.0c d"]
    (used,) = run.outcomes["a"].uses
    assert list(run.outcomes[used].task.params.items()) == [("rate", 1), ("kind", "c d")]
    growth.replace(FILE, "[1,", "[3, 1,")
    Run(growth, listener=(started := Started()))
    assert sorted(started) == ['growth(rate=3, kind="a/b")', 'growth(rate=3, kind="c d")']


def test_run_and_status_know_the_matrix(growth):
    task = list(BookTasks(growth.root, {}).by_id.values())[-1]
    done = growth.ashcore(*shlex.split(task.command)[1:], "--json")
    assert json.loads(done.stdout) == [{"params": task.params, "values": {"v": "1.0c d"}}]
    status = " ".join(growth.ashcore("status").stdout.split())
    assert "growth (3 of 4) stale no stored result" in status
    assert growth.ashcore("run", "growth").stdout.count("growth(rate=") == 4


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"rate": 0.6, "kind": "c d"}, "has no rate=0.6; the nearest is 0.5"),
        ({"rate": True, "kind": "c d"}, "has no rate=true"),
        ({"rate": 1, "kind": "cd"}, "did you mean 'c d'?"),
        ({"rat": 1}, "has no parameter 'rat'; did you mean 'rate'?"),
        ({"rate": 1}, 'give kind, as in kind="a/b"'),
    ],
)
def test_a_wrong_choice_gets_the_nearest(growth, params, message):
    with pytest.raises(InputError) as error:
        BookTasks(growth.root, {}).index.one("growth", params)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (
            {name: list(range(10)) for name in "abcdefghi"},
            "1,000,000,000 combinations, and the limit",
        ),
        ({"rate": []}, ":3: matrix.rate: should list one value or more"),
        ({"rate": 3}, ":3: matrix.rate: should be a list"),
        ({"rate": [1, 1.0]}, "lists 1.0 twice"),
        ({"years": [1]}, "matrix.years: is in 'with' too"),
        ({"rate": ["x"], "kind": [1]}, ":3: matrix.rate: should be a"),
    ],
)
def test_a_bad_matrix_gets_its_place_and_cause(growth, matrix, message):
    growth.write(FILE, f"{HEAD}matrix: {json.dumps(matrix)}")
    (trouble,) = Run(growth).values.values()
    assert message in trouble
