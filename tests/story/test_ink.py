"""Small ink stories whose answers can be worked out on paper, and what is refused."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from ashcore import InputError
from ashcore.cli import main
from ashcore.story import Limits, diff, endings, load_story, report, route, sample
from ashcore.story.ink import bounds
from tests.support import ROOT, manual

MANUAL = manual("ink.md")
LAST_LOCK = ROOT / "config" / "last-lock.json"


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


GATE = blocks("ink")[0]


def run(*arguments):
    return CliRunner().invoke(main, ["story", *map(str, arguments)], catch_exceptions=False)


def chances(result):
    outcomes = (result.endings | result.errors).items()
    return pytest.approx({int(p.split(":")[1]): o.probability for p, o in outcomes}, abs=1e-10)


def test_the_manual(ink):
    ink(GATE, "gate.ink")
    for block in blocks("console"):
        command, *shown = block.splitlines()
        result = run(*shlex.split(command)[3:])
        assert [line.rstrip() for line in result.stdout.splitlines()] == shown
        assert result.exit_code == ("report" in command)
    names = {}
    exec(blocks("python")[0], names)
    assert (names["found"].errors["gate.ink:9"].witness, names["way"].probability) == (
        [0, 0],
        0.75,
    )


def test_counters_that_rise_or_fall_for_ever_are_capped(ink):
    story = ink(
        """VAR debt = 0
        - (top) {&tick|tock}
        + [Wait]
            ~ debt -= 2
            {top == 3: Third time.}
            -> top
        + [Leave]
        - {debt < -5 && top % 2 == 0 && TURNS() > 1: -> END}
        -> END"""
    )
    found = report(story)
    assert chances(found) == {8: 1 / 12, 9: 11 / 12}
    assert found.states < 100
    assert route(story, "5").probability == pytest.approx(1 / 8)


def test_a_counter_that_also_falls_is_not_capped(ink):
    source = """VAR n = 0
        - (top)
        + {n < 40} [Up]
            ~ n++
            -> top
        + {n == 40} [Down]
            ~ n -= 38
            {n == 2: -> END}
        - -> END"""
    assert chances(endings(ink(source))) == {8: 1, 9: 0}


def test_draws_are_exact_and_are_named_in_the_route(ink):
    source = """LIST pets = (cat), dog, (eel)
        VAR sides = 20
        ~ sides += RANDOM(0, 1) * 20
        {LIST_RANDOM(pets) == cat: -> END}
        {RANDOM(1, sides) == 30: -> END}
        -> END"""
    found = report(ink(source))
    assert chances(found) == {4: 1 / 2, 5: 1 / 160, 6: 79 / 160}
    assert found.endings["s.ink:5"].draws == ["1 at s.ink:3", "eel at s.ink:4", "30 at s.ink:5"]


def test_errors_in_sums_count_even_if_nothing_reads_the_result(ink):
    source = """VAR n = 0
        VAR unread = 0
        ~ n = RANDOM(0, 3)
        ~ unread = 6 / n
        {n == 1:
            ~ unread = "a"
        }
        ~ unread = unread * 2
        -> END"""
    found = endings(ink(source))
    assert chances(found) == {4: 1 / 4, 8: 1 / 4, 9: 1 / 2}
    assert list(found.errors) == ["s.ink:4", "s.ink:8"]


def test_a_soft_lock_and_the_chance_of_a_line_inside_it(ink):
    story = ink("* [Out] -> END\n* [In]\n- (cell)\n+ [Pace]\n  Again.\n+ [Sit]\n- -> cell")
    found = report(story)
    assert (found.never_ends, found.soft_locks, found.soft_lock_path) == (0.5, 1, [1])
    assert route(story, "5").probability == pytest.approx(0.5)


def test_includes_with_a_byte_order_mark_and_windows_line_ends(ink):
    Path("parts").mkdir()
    Path("parts/two é.ink").write_bytes("\ufeff=== two ===\r\n{false: No.}\r\n-> END".encode())
    found = report(ink("INCLUDE parts/two é.ink\n-> two"))
    assert (list(found.endings), found.dead_lines) == (["parts/two é.ink:3"], ["parts/two é.ink:2"])


def test_diff_matches_endings_by_content(ink):
    source = "-> a\n=== a ===\n* [x] Won. -> END\n* [y] Lost. -> END\n* [z] -> b\n=== b ===\n-> END"
    old = ink(source)
    moved = diff(old, ink("New.\n" + source.replace("=== b ===", "=== b ===\nMore.")))
    assert (moved.regressions, moved.gained, moved.new_errors) == ([], [], [])
    assert [change.change for change in moved.endings.values()] == [0, 0, 0]
    cut = diff(old, ink(source.replace("* [x] Won. -> END\n", "").replace("] -> b", "] Oops.")))
    assert (cut.regressions, cut.new_errors) == (["s.ink:3 (old)", "s.ink:6"], ["s.ink:4"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("Hello.\n-> nowhere", r"does not compile:\n.*line 2.*nowhere"),
        ("INCLUDE gone.ink", "INCLUDE gone.ink"),
        ("EXTERNAL roll()\n{roll()}", "s.ink:2: the EXTERNAL function 'roll' has no fallback"),
        ("~ SEED_RANDOM(1)", "s.ink:1: SEED_RANDOM is not supported"),
        ("{RANDOM(1, 9999)}", "s.ink:1: RANDOM over more than 4,096"),
        ("* [Go]\n- (a) Round.\n-> a", "s.ink:3: an endless loop.* after the choices Go"),
        ("-> a\n=== a ===\n+ [Go] -> a ->\n-> END", "s.ink:3: this call, tunnel.* repeats"),
        ("VAR n = 2\n- (a)\n~ n = n * n\n+ {n} [Go] -> a", "from 'n', a number grows past"),
        ("{POW(9, 99) > 1: Big.}", "s.ink:1: .*a number grows past"),
        ("VAR n = 0\n- (a)\n~ n++\n+ {n * 2} [Go] -> a", "'n' takes over 256 values"),
    ],
)
def test_what_cannot_be_analysed_is_refused_by_name_and_place(ink, monkeypatch, source, message):
    monkeypatch.setattr(bounds, "MAX_VARIABLE_BITS", 8)
    with pytest.raises(InputError, match=message):
        report(ink(source))


def test_a_missing_compiler_says_how_to_get_it(ink, monkeypatch):
    monkeypatch.delenv("NODE_PATH")
    with pytest.raises(InputError, match=r"needs inkjs.*npm install inkjs"):
        ink("Hello.")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"needs Node\.js"):
        ink("Hello.")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"inkVersion": 22, "root": [None]}, "inkVersion 22 is newer"),
        ({"inkVersion": 21}, "is not compiled ink"),
        ({"inkVersion": 21, "root": ["launch", None]}, "0: this is not ink that ashcore can read"),
        ({"name": "my-game", "version": "1.0"}, "neither compiled ink nor a story"),
    ],
)
def test_a_file_that_is_not_ink(data, message):
    with pytest.raises(InputError, match=message):
        endings(load_story(data))


@pytest.mark.parametrize("command", [["explore"], ["lint"], ["gate", "a", "b"]])
def test_commands_that_do_not_read_ink_say_so(command):
    result = run(command[0], LAST_LOCK, *command[1:])
    assert (result.exit_code, "does not read ink" in result.output) == (2, True)


@pytest.mark.parametrize("limit", [1, 40, 400])
def test_a_cut_search_calls_nothing_unreachable(limit):
    result = run("report", LAST_LOCK, "--max-states", limit, "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["complete"]) == (1, False)
    assert found["dead_lines"] is found["never_offered"] is found["soft_locks"] is None
    assert all(e["reachable"] is not False for e in found["endings"].values())
    assert all(e["probability"] is None for e in found["endings"].values())
    story = load_story(LAST_LOCK)
    assert route(story, report(story).dead_lines[0], Limits(max_states=limit)).reachable is None


def test_random_play_agrees_with_the_search():
    story = load_story(LAST_LOCK)
    exact, played = endings(story), sample(story, 100_000)
    tallies = played.endings | played.errors
    for place, outcome in (exact.endings | exact.errors).items():
        assert tallies[place].count / 100_000 == pytest.approx(outcome.probability, abs=0.005)
    assert sum(tally.count for tally in tallies.values()) == 100_000


def test_the_shaded_script_keeps_text_as_text(ink):
    from bs4 import BeautifulSoup

    ink(GATE.replace("Argue", "<script>argue</script>"))
    assert run("report", "s.ink", "--html", "s.html").exit_code == 1
    page = BeautifulSoup(Path("s.html").read_text(encoding="utf-8"), "html.parser")
    margin = {n: page.find(id=f"s.ink:{n}").select_one(".chance").text for n in (9, 10, 14)}
    assert margin == {9: "error", 10: "never", 14: "75.0000%"}
    assert "s.ink:10 {coins > 1: He calls you sir.}" in page.select_one("ul").text
    assert (page.h2.text, page.script) == ("Errors", None)
    assert run("report", "s.ink", "--html", "s.ink").exit_code == 2


def test_the_books_compiled_story_is_current(ink):
    source = ink(LAST_LOCK.with_suffix(".ink").read_text(encoding="utf-8"))

    def instructions(story):
        return [(at.container.path, at.container.flags, item) for at, item in story.instructions()]

    assert instructions(source) == instructions(load_story(LAST_LOCK))


def test_words_that_a_choice_shows_only_at_times_are_left_out_of_a_route(ink):
    story = ink("VAR up = true\n* [{up: Talk to|Wake} the man] Hello. -> END\n")
    (way,) = report(story).endings.values()
    assert way.words == ["… the man"]


def test_content_runs_out_at_the_text_above_the_choices_and_is_a_dead_end(ink):
    story = ink("VAR key = false\n* [Stay] -> END\n* [Go]\n- A door.\n* {key} [Open] -> END\n")
    found, played = report(story), sample(story, 200, seed=1)
    assert (list(found.errors), found.dead_ends, found.dead_end_path) == (["s.ink:4"], 1, ["Go"])
    assert played.stuck == played.errors["s.ink:4"].count > 0


def test_the_shaded_script_gives_the_chance_of_getting_stuck_and_fits_a_phone(ink, browser):
    ink("* [Leave] -> END\n* [Stay]\n- (loop) The same long corridor, once more.\n+ [On] -> loop\n")
    run("report", "s.ink", "--html", "s.html")
    page = browser.new_page(viewport={"width": 390, "height": 700})
    page.set_content(Path("s.html").read_text(encoding="utf-8"))
    assert "The chance of that is 50.0000%" in page.inner_text("body")
    assert page.locator("td.text").first.bounding_box()["width"] > 330
