"""Builds an ink story's graph, with a separate point for each call stack that reaches a branch."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ashcore.story.ink.language.script import Address, InkStory, is_fallback
from ashcore.story.ink.language.values import DivertTarget, ink_list
from ashcore.story.ink.lowering.cursor import TURNS_SINCE, Halt, Pause
from ashcore.story.ink.lowering.facts import Bounds, StoryFacts
from ashcore.story.ink.lowering.graph import OUT_OF_CONTENT, InkEdge, InkGraph, InkOutcome
from ashcore.story.ink.lowering.interpreter import Interpreter
from ashcore.story.ink.lowering.memory import InkSnapshot, Offer
from ashcore.story.ink.lowering.terms import FALSE, TRUE, Known, Read, Term, call, evaluate, known

MAX_EDGES = 30_000
MAX_RANDOM_RANGE = 4096

Action = Callable[[Interpreter], object]


def lower(story: InkStory, bounds: Bounds, *, with_text: bool) -> InkGraph:
    facts = StoryFacts(story, bounds, with_text)
    if declarations := story.root.named.get("global decl"):
        _Builder(facts).follow(InkSnapshot(Address(declarations, 0)), lambda _: None)
    while facts.learn(graph := _Builder(facts).build()):
        pass
    return graph


class _Builder:
    def __init__(self, facts: StoryFacts) -> None:
        self.facts, self.story = facts, facts.story
        self._edges_made = 0
        self.graph = InkGraph()
        self.graph.initial |= facts.globals
        self.graph.initial |= {TURNS_SINCE + c.path: known(-1) for c in facts.timed}
        self._numbers: dict[Pause | InkOutcome, int] = {}
        self._pending: list[tuple[int, Pause]] = []

    def build(self) -> InkGraph:
        self._number(Pause("start", InkSnapshot(Address(self.story.root, 0))))
        for point, pause in self._pending:  # The loop appends newly found points to the list.
            self.graph.edges[point] = [e for e in self._edges(pause) if e.guard != FALSE]
        return self.graph

    def follow(
        self, snapshot: InkSnapshot, first: Action, guard: Term = TRUE, **more: Any
    ) -> InkEdge:
        """Resume at `snapshot`, do `first`, run to the next branch, and return that edge."""
        if guard == FALSE:
            return InkEdge(0, FALSE)
        self._edges_made += 1
        run = Interpreter(self.facts, snapshot)
        try:
            first(run)
            run.run()
        except Halt as halt:
            target = self._number(halt.result)
        except RecursionError:
            target = self._number(InkOutcome("bound", run.place, "depth"))
        except (LookupError, TypeError, AttributeError):
            raise self.story.refusal(run.place, "this is not ink that ashcore can read") from None
        return InkEdge(target, guard, tuple(run.effects), frozenset(run.shown), **more)

    def _number(self, point: Pause | InkOutcome) -> int:
        number = self._numbers.setdefault(point, len(self._numbers))
        if number not in self.graph.places:
            if isinstance(point, InkOutcome):
                self.graph.outcomes[number], self.graph.edges[number] = point, []
                self.graph.places[number] = point.place
            else:
                self.graph.places[number] = self.story.place(point.snapshot.at)
                self._pending.append((number, point))
        if self._edges_made > MAX_EDGES:
            cause = f"calls, threads and choices combine in over {MAX_EDGES:,} ways by here"
            raise self.story.refusal(self.graph.places[number], cause)
        return number

    def _stop(self, at: Address, guard: Term, kind: str, message: str = "") -> InkEdge:
        return InkEdge(self._number(InkOutcome(kind, self.story.place(at), message)), guard)

    def _edges(self, pause: Pause) -> Iterator[InkEdge]:
        here = pause.snapshot
        below = here._replace(stack=here.stack[:-1])
        top = here.stack[-1] if here.stack else TRUE
        match pause.reason:
            case "start" | "loop":
                yield self.follow(here, lambda _: None)
            case "condition":
                yield self.follow(below, lambda run: run.stack.append(TRUE), call("truth", top))
                yield self.follow(below, lambda run: run.stack.append(FALSE), call("not", top))
            case "may fail":
                yield self.follow(here, Interpreter.advance, call("not", call("fails", top)))
                cause = "a division by zero, or an operator used on the wrong kind of value"
                yield self._stop(here.at, call("fails", top), "error", cause)
            case "target":
                yield from self._targets(below, top)
            case "rnd":
                yield from self._random(here._replace(stack=here.stack[:-2]), *here.stack[-2:])
            case "lrnd":
                for kind in self.story.lists.values():
                    for item in (known(ink_list([item])) for item in kind.items.values()):
                        yield self._draw(below, item, call("?", top, item))
                yield self.follow(below, partial(_give, known(ink_list(()))), call("not", top))
            case "seq":
                yield from self._shuffle(here._replace(stack=here.stack[:-2]), top)
            case _:
                yield from self._menu(here, pause.reason == "done")

    def _targets(self, here: InkSnapshot, value: Term) -> Iterator[InkEdge]:
        guards = {path: call("is target", value, known(path)) for path in self.facts.targets}
        for path, guard in guards.items():
            yield self.follow(here, partial(_assume, known(DivertTarget(path))), guard)
        neither = call("and", *(call("not", guard) for guard in guards.values()))
        yield self.follow(here, partial(_assume, FALSE), neither)

    def _draw(self, here: InkSnapshot, value: Term, guard: Term) -> InkEdge:
        return self.follow(here, partial(_give, value), guard, drawn=value)

    def _random(self, here: InkSnapshot, low: Term, high: Term) -> Iterator[InkEdge]:
        whole = call("and", call("is whole", low), call("is whole", high))
        valid, spread = call("and", whole, call("<=", low, high)), call("-", high, low)
        size = self.facts.bounds.random_range[self.story.place(here.at)]
        if isinstance(spread, Known) and valid == TRUE:
            size = spread.value + 1 if spread.value < MAX_RANDOM_RANGE else 0
        fits = call("<", spread, known(size))
        for step in map(known, range(size)):
            guard = call("and", valid, fits, call(">=", spread, step))
            yield self._draw(here, call("+", low, step), guard)
        yield self._stop(here.at, call("and", valid, call("not", fits)), "bound", "RANDOM")
        cause = "RANDOM needs two whole numbers, the smaller first"
        yield self._stop(here.at, call("not", valid), "error", cause)

    def _shuffle(self, here: InkSnapshot, entries: Term) -> Iterator[InkEdge]:
        """Yield an edge for each unused entry of an ink shuffle. A bit mask tracks used entries."""
        used, size = Read(f"the shuffle at {here.at.container.path}"), evaluate(entries, {})

        def pick(index: int, run: Interpreter) -> None:
            run.assign(used.name, call("shuffled", used, known(1 << index), known(2**size - 1)))
            _give(known(index), run)

        for index in range(size):
            guard = call("bit clear", used, known(1 << index))
            yield self.follow(here, partial(pick, index), guard, drawn=known(index))

    def _menu(self, here: InkSnapshot, done: bool) -> Iterator[InkEdge]:
        nothing: Term = TRUE
        for offer in sorted(here.offers, key=lambda offer: is_fallback(offer.at)):
            start = InkSnapshot(offer.at, frames=offer.frames)
            if is_fallback(offer.at):
                yield self.follow(start, partial(_choose, offer), call("and", nothing, offer.guard))
            else:
                more = {"words": self.story.labels[offer.at].strip(), "offered": offer.places}
                yield self.follow(start, partial(_choose, offer), offer.guard, **more)
            nothing = call("and", nothing, call("not", offer.guard))
        if done:
            yield self._stop(here.at, nothing, "ending")
        else:
            needed = "'->->' to leave the tunnel" if here.frames[1:] else "'-> DONE' or '-> END'"
            cause = f"{OUT_OF_CONTENT}; it needs a choice, a divert or {needed}"
            outcome = InkOutcome("error", self.story.place_before_choices(here.at), cause)
            yield InkEdge(self._number(outcome), nothing)


def _give(value: Term, run: Interpreter) -> None:
    run.stack.append(value)
    run.advance()


def _assume(target: Term, run: Interpreter) -> None:
    run.guesses.append(target)


def _choose(offer: Offer, run: Interpreter) -> None:
    run.store_temps()
    if not is_fallback(offer.at):
        run.take_turn()
    target = run.find_start(offer.at.container.content[offer.at.position]["*"])
    run.jump(target, offer.came_from)
