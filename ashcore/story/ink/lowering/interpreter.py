"""Runs compiled ink with symbolic variables, and stops wherever play could branch."""

from typing import Any

from ashcore.story.ink.language import script
from ashcore.story.ink.language.operations import ARITY, Fault
from ashcore.story.ink.language.script import Address
from ashcore.story.ink.language.values import DivertTarget, Reference, ink_list
from ashcore.story.ink.lowering import memory, terms
from ashcore.story.ink.lowering.cursor import TURNS, TURNS_SINCE, Cursor, Halt
from ashcore.story.ink.lowering.facts import StoryFacts
from ashcore.story.ink.lowering.graph import VISITS, InkOutcome
from ashcore.story.ink.lowering.memory import InkSnapshot, Offer, temp_variable
from ashcore.story.ink.lowering.terms import FALSE, TRUE, VOID, ZERO, Known, Read, Term, call, known

_STEPS_IN_A_RUN = 20_000


class Interpreter(Cursor):
    def __init__(self, facts: StoryFacts, snapshot: InkSnapshot) -> None:
        super().__init__(facts, snapshot)
        self.shown: set[str] = set()
        # The builder puts a trial value here for a divert to a variable. `_target` uses it once.
        self.guesses: list[Term] = []
        self._diverts_met: set[tuple[Address | None, ...]] = set()

    def run(self) -> None:
        """Execute instructions until play branches or stops, and then raise Halt."""
        for _ in range(_STEPS_IN_A_RUN):
            self.enter()
            content = self.at.container.content
            item = content[self.at.position] if self.at.position < len(content) else "nop"
            if isinstance(item, dict):
                moved = self._structured(item)
            elif not isinstance(item, str):
                moved = self._value(known(item))
            elif item[:1] in ("^", "\n"):
                moved = self._value(known(item.removeprefix("^")))
            else:
                moved = self._command(item)
            if not moved:
                self.advance()
        raise self.pause("loop")

    def _value(self, term: Term) -> bool:
        if self.evaluating:
            self.stack.append(term)
        else:
            self._print(term)
        return False

    def _print(self, term: Term) -> None:
        places = {self.place} if self.facts.with_text and self.at in self.story.text else set()
        if self.strings and isinstance(label := self.strings[-1], Known) and self.in_label():
            self.strings[-1] = known(label.value | places)
            return
        self.shown |= places
        if self.strings:
            self.strings[-1] = call("join", self.strings[-1], term)

    def _command(self, name: str) -> bool:
        """Execute the ink command `name`, and return whether the command moved the cursor."""
        stack = self.stack
        match name:
            case "ev" | "/ev":
                self.evaluating = name == "ev"
            case "nop" | "<>" | "#" | "/#":
                pass
            case "out":
                self._print(stack.pop() if stack else VOID)
            case "pop":
                stack.pop()
            case "du":
                stack.append(stack[-1])
            case "void":
                stack.append(VOID)
            case "str":
                self.evaluating = False
                is_label = self.at in self.story.label_starts
                self.strings.append(known(frozenset() if is_label else ""))
            case "/str":
                self.evaluating = True
                stack.append(self.strings.pop())
            case "~ret":
                self.pop("function")
            case "->->":
                onward = None if stack[-1] == VOID else self._target(stack[-1])
                stack.pop()
                self.pop("tunnel")
                if onward:
                    self.jump(self.find(onward), self.at.container)
                    return True
            case "thread":
                self.start_thread()
                return True
            case "done":
                if not self.threads:
                    raise self.pause("done")
                self.end_thread()
                return True
            case "end":
                raise Halt(InkOutcome("ending", self.place))
            case "visit":
                stack.append(call("-", Read(VISITS + self.at.container.path), known(1)))
            case "turn":
                stack.append(Read(TURNS))
            case "turns" | "readc":
                path = self.container_at(self._target(stack[-1])).path
                stack[-1] = Read((VISITS if name == "readc" else TURNS_SINCE) + path)
            case "choiceCnt":
                stack.append(ZERO)
                for offer in self.offers:
                    stack[-1] = call("+", stack[-1], offer.guard)
            case "rnd" | "lrnd" | "seq":
                raise self.pause(name)
            case "srnd":
                raise Halt(InkOutcome("bound", self.place, "SEED_RANDOM"))
            case "listInt":
                number, kind = stack.pop(), self.story.lists[self._pop_known()]
                stack.append(call("item numbered", known(kind), number))
            case _:
                self._operate(name)
        return False

    def _pop_known(self) -> Any:
        return terms.evaluate(self.stack.pop(), {})

    def _operate(self, name: str) -> None:
        arguments = [self.stack.pop() for _ in range(ARITY[name])]
        result = call(name, *reversed(arguments))
        self.stack.append(result)
        if not isinstance(result, Known):
            if not terms.reads(result):
                raise Halt(InkOutcome("bound", self.place, "size"))
            self.facts.operations.add((self.at, result))
            if self.at in self.facts.may_fail:
                raise self.pause("may fail")
        elif isinstance(result.value, Fault):
            raise self.error(result.value.message)

    def _structured(self, item: dict[str, Any]) -> bool:
        match item:
            case {"->": path} | {"f()": path} | {"->t->": path} | {"x()": path}:
                return self._divert(item, path)
            case {"*": path}:
                self._offer(path, item.get("flg", 0))
            case {"VAR?": name}:
                self.stack.append(self._read(self._resolved(name)))
            case {"CNT?": path}:
                self.stack.append(Read(VISITS + self.container_at(path).path))
            case {"VAR=": name} | {"temp=": name} if "re" in item:
                self._write(self._resolved(name), self.stack.pop())
            case {"VAR=": name}:
                value = self.stack.pop()
                self.facts.globals[name] = value if isinstance(value, Known) else ZERO
            case {"temp=": name}:
                value, depth = self.stack.pop(), len(self.frames) - 1
                if self.frames[-1].kind == "function":
                    self.hold_temp(name, depth, value)
                else:
                    self._write(Reference(name, depth), value, declaring=True)
            case {"^->": path}:
                self._value(known(DivertTarget(path)))
            case {"^var": name}:
                self._value(known(self._resolved(name)))
            case {"list": names}:
                items = (i for name in names for i in self.facts.items[name].value.items)
                types = (self.story.lists[name] for name in item.get("origins", ()))
                self._value(known(ink_list(items, types)))
            case _ if "#" not in item:
                raise KeyError(item)
        return False

    def _divert(self, item: dict[str, Any], path: str) -> bool:
        if item.get("c"):
            condition = TRUE if script.ends_sequence(self.at) else self.stack[-1]
            if not isinstance(condition, Known):
                raise self.pause("condition")
            self.stack.pop()
            if not condition.value:
                return False
        elif path != "$r":
            position = (self.at, *(frame.back for frame in self.frames))
            if position in self._diverts_met:
                raise self.pause("loop")
            self._diverts_met.add(position)
        if item.get("var"):
            name, path = path, self._target(self._read(self._resolved(path)))
            # The ink compiler keeps a return address in `$r`, and reads it only once.
            if name == "$r":
                self.hold_temp(name, len(self.frames) - 1, None)
        elif "x()" in item and path not in self.story.root.named:
            raise Halt(InkOutcome("bound", self.place, f"EXTERNAL {path}"))
        target = self.find(path) if item.get("var") else self.find_start(path)
        if "->" not in item:
            self.push("tunnel" if "->t->" in item else "function", target)
        self.jump(target, self.at.container)
        return True

    def _target(self, term: Term) -> str:
        """Return the ink path that `term` diverts to. Halt if `term` is unknown or is no target."""
        term = self.guesses.pop() if self.guesses else term
        if not isinstance(term, Known):
            self.stack.append(term)
            raise self.pause("target")
        if not isinstance(term.value, DivertTarget):
            raise self.error("a variable that should hold a divert target holds something else")
        return term.value.path

    def _offer(self, path: str, flags: int) -> None:
        guard = call("truth", self.stack.pop()) if flags & script.HAS_CONDITION else TRUE
        places: frozenset[str] = frozenset()
        for part in (script.HAS_CHOICE_TEXT, script.HAS_START_TEXT):
            if flags & part:
                places |= self._pop_known()
        if self.facts.with_text and not flags & script.IS_FALLBACK:
            places |= {self.place}
        if flags & script.ONCE_ONLY:
            guard = call("and", guard, call("not", Read(VISITS + self.container_at(path).path)))
        if guard != FALSE:
            self.limit_repeats(sum(offer.at == self.at for offer in self.offers))
            self.offers += (Offer(self.at, guard, self.frames, self.came_from, places),)

    def _resolved(self, name: str) -> Reference:
        held = dict(self.frames[-1].temps).get(name)
        if isinstance(held, Known) and isinstance(held.value, Reference):
            return held.value
        is_global = held is None and (name in self.facts.globals or name in self.facts.items)
        return Reference(name, None if is_global else len(self.frames) - 1)

    def _read(self, variable: Reference) -> Term:
        name, depth, facts = variable.name, variable.depth, self.facts
        if depth is not None:
            frame = self.frames[depth]
            unset = ZERO if frame.kind == "function" else Read(temp_variable(name, depth))
            return dict(frame.temps).get(name, unset)
        if name not in facts.globals:
            return facts.items[name]
        return Read(name) if name in facts.assigned else facts.globals[name]

    def _write(self, variable: Reference, term: Term, declaring: bool = False) -> None:
        name, depth = variable.name, variable.depth
        # Binding a `ref` parameter to an argument of the same name changes nothing.
        if term == known(variable):
            return
        if depth is not None and memory.affects_control_flow(term):
            self.hold_temp(name, depth, term)
            return
        stored = name if depth is None else temp_variable(name, depth)
        if stored in self.facts.list_variables and not declaring:
            term = call("keep types", self._read(variable), term)
        if depth is None:
            self.assign(name, term)
        else:
            self.assign_temp(name, depth, term)
