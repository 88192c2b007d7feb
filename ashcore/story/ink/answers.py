"""Answers the story commands (`endings`, `report`, `diff`, `route`, `sample`) for an ink story."""

from collections import Counter
from dataclasses import replace

from ashcore.errors import InputError, suggest
from ashcore.story.ink.bounds import check_bounds, run_with_retries
from ashcore.story.ink.drafts import compare_drafts
from ashcore.story.ink.language.script import InkStory
from ashcore.story.ink.lowering.graph import OUT_OF_CONTENT
from ashcore.story.ink.machine import InkMachine
from ashcore.story.ink.results import InkDifference, InkOdds, InkReport, InkSample, LineRoute
from ashcore.story.ink.solution import Solution, solve
from ashcore.story.solver.limits import Limits
from ashcore.story.solver.results import Chance
from ashcore.story.solver.sampling import play, tally


def endings(story: InkStory, limits: Limits | None) -> InkOdds:
    solution = solve(story, limits, with_text=False)
    chances = {place: solution.chance("ending", place) for place in solution.ending_places()}
    errors, stopped_by = solution.errors(), solution.budget.stopped_by
    return InkOdds(not stopped_by, stopped_by, chances, solution.odds.never_ends, errors)


def report(story: InkStory, limits: Limits | None) -> InkReport:
    return _report(solve(story, limits, with_text=True))


def diff(old: InkStory, new: InkStory, limits: Limits | None) -> InkDifference:
    return compare_drafts(old, new, endings(old, limits), endings(new, limits))


def report_with_chances(
    story: InkStory, limits: Limits | None
) -> tuple[InkReport, dict[str, float | None]]:
    """Return the story's report, and the probability that a player sees each line of text.

    A probability is None if a limit stopped the search before that line was solved.
    """
    from ashcore.story.ink.line_chances import LineChances  # SciPy is slow to import

    solution = solve(story, limits, with_text=True)
    report = _report(solution)
    chances: dict[str, float | None] = dict.fromkeys(story.text_places)
    if report.complete and solution.routes:
        with solution.budget.stopping():
            lines = LineChances(solution.routes)
            for place in chances:
                chances[place] = lines.chance(place)
    stopped_by = solution.budget.stopped_by
    return replace(report, complete=not stopped_by, stopped_by=stopped_by), chances


def route(story: InkStory, place: str, limits: Limits | None) -> LineRoute:
    from ashcore.story.ink.line_chances import LineChances  # SciPy is slow to import

    place = story.full_place(place)
    if place not in story.places.values():
        raise _no_text(story, place)
    solution = solve(story, limits, with_text=place in story.text_places)
    if place in story.text_places:
        seen = any(place in places for places in solution.places_seen())
        way = solution.way(Chance(seen or None, None), None)
        with solution.budget.stopping():
            if solution.odds.complete and solution.routes:
                lines = LineChances(solution.routes)
                way = solution.way(Chance(seen, lines.chance(place)), lines.steps_to(place))
    elif place in solution.ending_places():
        way = solution.way_to("ending", place)
    elif solution.chance("error", place).reachable is not False:
        way = solution.way_to("error", place)
    else:
        raise _no_text(story, place)
    stopped_by = solution.budget.stopped_by
    return LineRoute(not stopped_by, stopped_by, **vars(way), place=place)


def sample(story: InkStory, plays: int, seed: int, max_steps: int) -> InkSample:
    def count(machine: InkMachine) -> dict[str, Counter[str]]:
        played = play(machine, plays, seed, max_steps)
        stopped = {name: hits for name, hits in played.items() if name and hits}
        check_bounds(machine, stopped)
        counts = {kind: Counter[str]() for kind in ("ending", "error", "dead end")}
        for name, hits in stopped.items():
            kind, place, message = machine.outcome(name)
            counts[kind][place] += hits
            counts["dead end"][place] += hits * message.startswith(OUT_OF_CONTENT)
        return counts

    ended, failed, stuck = run_with_retries(story, count, with_text=False).values()
    endings = {place: tally(ended[place], plays) for place in story.ending_places(ended)}
    errors = {place: tally(failed[place], plays) for place in story.in_order(failed)}
    unfinished = plays - ended.total() - failed.total()
    return InkSample(plays, seed, endings, stuck.total(), unfinished, errors)


def _no_text(story: InkStory, place: str) -> InputError:
    file, _, line = place.rpartition(":")
    known = story.text_places
    places = (each.rpartition(":") for each in known)
    later = [int(n) for f, _, n in places if f == file and line.isdecimal() and n.isdecimal()]
    following = min((n for n in later if n > int(line)), default=None)
    hint = f"; the next is at '{file}:{following}'" if following else suggest(place, known)
    return InputError(f"{story.name}: there is no text, ending or error at '{place}'{hint}")


def _report(solution: Solution) -> InkReport:
    story, routes = solution.story, solution.routes
    endings = {place: solution.way_to("ending", place) for place in solution.ending_places()}
    soft_locks = path = words = None
    with solution.budget.stopping():
        if routes and solution.odds.complete:
            locked = routes.soft_locks() & routes.choosing
            soft_locks = int(locked.sum())
            if (state := routes.nearest(locked)) is not None:
                path, words, _ = routes.describe_path(routes.steps_to(state))
    printed, offered = solution.places_seen()
    dead = [p for p in story.text_places if p not in printed and p not in offered]
    unused = story.in_order(set(map(story.place, story.visible_choices)) - offered)
    errors = solution.errors()
    dead_ends = [each for each in errors.values() if each.message.startswith(OUT_OF_CONTENT)]
    paths = [each.words for each in dead_ends if each.words is not None]
    return InkReport(
        complete=not solution.budget.stopped_by,
        stopped_by=solution.budget.stopped_by,
        states=solution.budget.states,
        endings=endings,
        never_ends=solution.odds.never_ends,
        dead_ends=len(dead_ends) if solution.odds.complete else None,
        dead_end_path=min(paths, key=len, default=None),
        soft_locks=soft_locks,
        soft_lock_path=path,
        soft_lock_words=words,
        never_offered=unused if solution.odds.complete else None,
        errors=errors,
        dead_lines=dead if solution.odds.complete else None,
    )
