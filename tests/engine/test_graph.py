"""Analyses that use each other, by `ashcore.result` or through files."""

import json
import sys

import pytest

import ashcore
from tests.engine.runs import Run

TOP = "from ashcore import Table, result"


@pytest.mark.parametrize("workers", [1, 3])
def test_a_dependency_runs_first_once_and_only_new_values_go_further(book, kept_pool, workers):
    fit = "return {'v': len(open('n').read()), 't': Table(['x'], [[5]])}"
    book.analysis("z_fit", fit, top=TOP)
    book.analysis(
        "b", "return {'v': result('z_fit')['v'] + result('z_fit')['t'].rows[0][0]}", top=TOP
    )
    book.analysis("a", "return {'v': result('b')['v'] * result('z_fit')['v']}", top=TOP)
    for n, ran, a in [
        ("x", "a b z_fit", 6),
        ("y", "z_fit", 6),
        ("yy", "a b z_fit", 14),
        ("x", "", 6),
    ]:
        book.write("n", n)
        run = Run(book, workers)
        assert (run.ran, run.values["a"]) == (ran.split(), a)
        assert [each.uses for each in run.outcomes.values()] == [["b", "z_fit"], ["z_fit"], []]


def test_status_shows_the_graph_and_run_follows_it(book):
    book.analysis("fit", "return {'v': open('n').read()}")
    book.analysis("a", "return result('fit')", top=TOP)
    book.write("n", "1")
    assert json.loads(book.ashcore("run", "a", "--json").stdout) == {"v": "1"}
    book.write("n", "2")
    status = " ".join(book.ashcore("status").stdout.split())
    assert "it uses 'fit', which may change" in status
    assert "a uses fit Tracing: " in status


@pytest.mark.parametrize("workers", [1, 3])
def test_rings_failures_and_wrong_names_give_their_first_cause(book, workers):
    uses = {"a": "b", "b": "c", "c": "a", "me": "me", "far": "near", "near": "bad", "typo": "nea"}
    for name, other in (uses | {"waits": "absent"}).items():
        book.analysis(name, f"return result('{other}')", top=TOP)
    book.analysis("bad", "1 / 0")
    book.analysis("absent", "return {}", "needs: no-such-program")
    values = Run(book, workers).values
    assert all(values[name].endswith("in a ring: a -> b -> c -> a") for name in "abc")
    assert values["me"].endswith("in a ring: me -> me")
    assert "it uses 'near', and the analysis 'bad' failed: ZeroDivisionError" in values["far"]
    assert "typo_code.py:3: there is no analysis 'nea'; did you mean 'near'?" in values["typo"]
    assert "was not run: it uses 'absent', and it needs no-such-program" in values["waits"]


def test_waiting_does_not_count_against_a_time_limit(book):
    limit = 2.5 if sys.platform == "linux" else 15  # Elsewhere, starting Python counts too.
    book.analysis("slow", f"import time; time.sleep({limit + 0.5})\nreturn {{'v': 1}}")
    book.analysis("a", "return result('slow')", f"timeout: {limit}", TOP)
    assert Run(book).values == {"a": 1, "slow": 1}


def test_result_outside_an_analysis_says_so():
    with pytest.raises(ashcore.InputError, match="works only in an analysis"):
        ashcore.result("fit")


def test_a_chain_through_files_settles_and_then_runs_in_order(book, tracing):
    for n in range(7):
        copy = f"v = open('f{n + 1}').read()\nopen('f{n}', 'w').write(v)\nreturn {{'v': v}}"
        book.analysis(f"a{n}", copy)
    book.write("f7", "1")
    assert set(Run(book, 1).values.values()) == {"1"}
    book.write("f7", "2")
    run = Run(book, 1)
    assert (run.ran, set(run.values.values())) == (list(run.values), {"2"})
    assert run.outcomes["a0"].uses == ["a1"]


def test_a_ring_through_files_is_named(book):
    for name, other in ("ab", "ba"):
        book.write(name, "")
        book.analysis(
            name, f"v = open('{other}').read()\nopen('{name}', 'w').write(v + '.')\nreturn {{}}"
        )
    assert "files in a ring: a -> b -> a" in str(Run(book, 1).values)
