import json
import re
import shlex

import pytest
from click.testing import CliRunner

from ashcore.cli import main
from tests.story.stories import ANSWERS, STORIES, choice, story
from tests.support import ashcore, manual

MANUAL = manual("stories.md")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


HARBOUR = blocks("yaml")[0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "harbour.yml": HARBOUR,
        "steep.yml": HARBOUR.replace("trust >= 40", "trust >= 46"),
        "typo.yml": HARBOUR.replace("trust >= 40", "turst >= 40"),
        "band.yml": HARBOUR.replace("trust >= 40", "40 <= trust < 80").replace("row", "ask"),
    }.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, ["story", *map(str, arguments)], catch_exceptions=False)


def answer(*arguments, status=0):
    result = run(*arguments, "--json")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("block", blocks("console"))
def test_the_manuals_commands(block):
    command, *shown = block.splitlines()
    assert [line.rstrip() for line in run(*shlex.split(command)[3:]).stdout.splitlines()] == shown


def test_the_manuals_python():
    names = {}
    exec(blocks("python")[0], names)
    assert names["found"].endings["departure"].witness == ["ask", "pry", "row"]


def test_a_real_process_gives_the_reference_report():
    done = ashcore("story", "report", STORIES / "soft-lock.json", "--json")
    result, right = json.loads(done.stdout), ANSWERS["soft-lock.json"]
    assert (done.returncode, result["complete"]) == (0, True)
    for key in ("states", "dead_ends", "soft_locks", "never_offered"):
        assert result[key] == right[key]
    for name, ending in right["endings"].items():
        assert {key: result["endings"][name][key] for key in ending} == pytest.approx(ending)


def test_diff_finds_what_was_lost_gained_and_moved():
    lost = answer("diff", "harbour.yml", "steep.yml", status=1)
    assert (lost["regressions"], lost["gained"], lost["undecided"]) == (["keeper"], [], [])
    assert [ending["change"] for ending in lost["endings"].values()] == [0.25, -0.25]
    assert answer("diff", "steep.yml", "harbour.yml")["gained"] == ["keeper"]
    shown = run("diff", "harbour.yml", "steep.yml").stdout
    assert re.search(r"keeper +25.0000% +unreachable +-25 +LOST", shown)


def test_an_ending_that_was_renamed_is_a_regression(folder):
    (folder / "new.yml").write_text(HARBOUR.replace("keeper", "warden"), encoding="utf-8")
    result = answer("diff", "harbour.yml", "new.yml", status=1)
    assert (result["regressions"], result["gained"]) == (["keeper"], ["warden"])


def test_an_undeclared_name_is_refused_listed_or_allowed():
    refused = run("explore", "typo.yml", "--json")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "typo.yml:15:" in refused.stderr
    assert "did you mean 'trust'?" in refused.stderr
    codes = [finding["code"] for finding in answer("lint", "typo.yml", status=1)["findings"]]
    assert codes == ["undeclared", "dead-condition", "ending-cut-off"]
    assert "'turst' is not declared" in run("lint", "typo.yml").stdout
    assert answer("lint", "harbour.yml") == {"findings": []}
    allowed = answer("diff", "harbour.yml", "typo.yml", "--allow-undeclared", status=1)
    assert allowed["regressions"] == ["keeper"]


def test_gate_sweeps_the_range_and_one_more():
    result = answer("gate", "harbour.yml", "stay", "trust")
    assert [row["threshold"] for row in result["rows"]] == list(range(102))
    assert result["rows"][45:47] == [
        {"threshold": 45, "reachable": True, "probability": 0.25},
        {"threshold": 46, "reachable": False, "probability": 0},
    ]
    assert (result["largest"], result["written"]) == (45, 40)


def test_gate_moves_one_of_several_numbers():
    options = ("--written", 80, "--from", 44, "--to", 48, "--step", 2)
    rows = answer("gate", "band.yml", "stay", "trust", *options)["rows"]
    assert [(row["threshold"], row["reachable"]) for row in rows] == [
        (44, False),
        (46, True),
        (48, True),
    ]
    assert answer("gate", "band.yml", "cellar/ask", "trust")["largest"] == 14


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gate harbour.yml stya trust", "did you mean 'stay'?"),
        ("gate harbour.yml stay turst", "did you mean 'trust'?"),
        ("gate harbour.yml pry trust", "does not compare 'trust'"),
        ("gate harbour.yml stay found_journal", "the flag 'found_journal' has no threshold"),
        ("gate band.yml ask trust", "quay/ask, cellar/ask"),
        ("gate band.yml stay trust", "with 40 and 80; name the one to move with --written"),
        ("gate harbour.yml stay trust --to 99999999999999999999", "1 to 100,000 thresholds"),
        ("explore missing.yml", "missing.yml: no such file"),
        ("explore harbour.yml --max-memory lots", "a size such as 500MB"),
        ("explore harbour.yml --max-memory 500000000", "a size such as 500MB"),
        ("explore harbour.yml --max-states 0", "--max-states"),
    ],
)
def test_unusable_arguments(arguments, cause):
    result = run(*arguments.split())
    assert result.exit_code == 2
    assert cause in result.stderr


def test_one_hit_is_never_shown_as_none():
    arguments = ("sample", STORIES / "layered.json", "--plays", 40, "--seed", 0)
    assert answer(*arguments)["endings"]["ending4"]["count"] == 1
    assert re.search(r"ending4 +1 of 40 +0.4427% to 12.8814%", run(*arguments).stdout)


def test_progress_goes_to_standard_error(monkeypatch):
    monkeypatch.setattr("ashcore.cli.story._QUIET_SECONDS", 0)
    result = run("explore", "harbour.yml", "--json")
    assert result.stderr.startswith("searching: ")
    assert json.loads(result.stdout)["states"] == 6


SEARCHES = ["explore FILE", "endings FILE", "report FILE", "diff FILE FILE", "gate FILE open v0"]


@pytest.fixture
def endless(folder):
    """Far too many states for any machine, and every one matters to the last choice."""
    names = [f"v{index}" for index in range(4)]
    nodes = {
        f"n{step}": [
            choice(f"c{k}", f"n{step + 1}", ("aff", names[step % 4], (k - 1) * 3 ** (step // 4)))
            for k in range(3)
        ]
        for step in range(36)
    }
    nodes["n0"].append(choice("quit", "early"))
    nodes["n36"] = [choice("open", "late", when=" and ".join(f"{name} > 7" for name in names))]
    data = story(nodes, **dict.fromkeys(names, (-10_000, 10_000, 0)))
    (folder / "FILE").write_text(json.dumps(data), encoding="utf-8")


def assert_stopped(result, limit):
    assert (result["complete"], result["stopped_by"]) == (False, limit)
    if "rows" in result:
        assert result["largest"] is None
        assert {(row["reachable"], row["probability"]) for row in result["rows"]} == {(None, None)}
    elif "undecided" in result:
        assert (result["regressions"], result["undecided"]) == ([], ["late"])
    else:
        assert [ending["reachable"] for ending in result["endings"].values()] == [True, None]
        assert not any(ending.get("probability") for ending in result["endings"].values())


@pytest.mark.parametrize("command", SEARCHES)
def test_every_search_stops_at_max_states(command, endless):
    arguments = [*command.split(), "--max-states", 5000]
    assert_stopped(answer(*arguments, status=1), "max_states")
    shown = run(*arguments).stdout
    assert "Incomplete: the search stopped at --max-states" in shown
    assert "unreachable" not in shown


@pytest.mark.parametrize("command", SEARCHES)
def test_every_search_stops_at_max_memory(command, endless, folder):
    done = ashcore("story", *command.split(), "--max-memory", "120MB", "--json", cwd=folder)
    assert done.returncode == 1, done.stderr
    assert_stopped(json.loads(done.stdout), "max_memory")


def test_a_cut_report_keeps_the_paths_that_it_found(endless):
    early = answer("report", "FILE", "--max-states", 100, status=1)["endings"]["early"]
    assert early == {"reachable": True, "probability": None, "shortest": None, "witness": ["quit"]}
