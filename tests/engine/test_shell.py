"""Each part of IPython that ashcore overrides or reads still does what ashcore relies on."""

import pytest
from IPython.core.interactiveshell import InteractiveShell

from ashcore.engine.cells.results import CellResults
from ashcore.engine.tasks.task import Task
from ashcore.engine.worker.cells import shell
from ashcore.results import Figure, Table
from tests.books import Book
from tests.engine.runs import Run

ADDED = {"start", "execute", "variables"}
OVERRIDES = [
    (each, name)
    for each in vars(shell).values()
    if isinstance(each, type) and each.__module__ == shell.__name__
    for name in vars(each)
    if callable(vars(each).get(name)) and not name.startswith("_") and name not in ADDED
]


@pytest.mark.parametrize(("subclass", "name"), OVERRIDES)
def test_ipython_has_each_method_that_is_overridden(subclass, name):
    assert callable(getattr(subclass.__base__, name))


def test_ipython_has_no_method_with_the_name_of_one_that_is_added():
    assert ADDED.isdisjoint(dir(InteractiveShell))


CELLS = {
    "last value": ("6 * 7", [{"result": "42"}]),
    "file name": ("import sys\nprint(sys._getframe().f_code.co_filename)", None),
    "display": ("display(1)", [{"result": "1"}]),
    "update": ("h = display(1, display_id=True)\nh.update(2)", [{"result": "2"}]),
    "clear": ("from IPython.display import clear_output\ndisplay(1)\nclear_output()", []),
    "formatter": ("from ashcore import Table\nTable(['a'], [[1]])", [Table(["a"], [[1]])]),
    "program": ("!echo hi", [{"stdout": "hi"}]),
    "error in a magic": ("%time 1 / 0", None),
    "syntax": ("x = = 1", None),
    "indentation": ("if 1:\n  x = 1\n x = 2", None),
    "gui": ("%gui qt", []),
    "other environment": ("any('elsewhere' in each for each in sys.path)", [{"result": "False"}]),
    "plot": ("%matplotlib qt\nimport matplotlib.pyplot as plt\nplt.plot([1]);", None),
    "redrawing": (
        "[f for f in get_ipython().events.callbacks['post_execute'] if 'draw_all' in repr(f)]",
        [{"result": "[]"}],
    ),
    "unregister": ("get_ipython().events.unregister('post_execute', print)", []),
    "variables": ("del h\nmine, _hidden, In = 1, 2, 3", []),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    book = Book(tmp_path_factory.mktemp("book"))
    task = Task("page", "docs/index.md", "", cells=[(code, True) for code, _ in CELLS.values()])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIRTUAL_ENV", str(book.root / "elsewhere"))
        outcome = Run(book, tasks=[task]).outcomes["page"]
    assert outcome.result, outcome.trouble
    return CellResults.of(outcome.result.values)


def outputs(results, name):
    return results.outputs[[*CELLS].index(name)]


@pytest.mark.parametrize("name", [name for name, (_, shown) in CELLS.items() if shown is not None])
def test_outputs_are_collected(results, name):
    assert outputs(results, name) == CELLS[name][1]


def test_a_cell_is_named_by_its_number(results):
    assert outputs(results, "file name") == [{"stdout": "<code cell 2>"}]


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("error in a magic", "ZeroDivisionError"),
        ("syntax", "SyntaxError"),
        ("indentation", "IndentationError"),
    ],
)
def test_an_error_is_recorded_and_not_printed(results, name, error):
    [shown] = (each for each in outputs(results, name) if "timing" not in each)
    assert shown["error"].startswith(error)


def test_plots_are_inline_whichever_backend_is_asked_for(results):
    assert [type(each) for each in outputs(results, "plot")] == [Figure]


def test_only_the_authors_variables_are_kept(results):
    assert results.variables == {"mine": 1, "In": 3}
