"""Translates what a page shows, after its claims have been tested on the original values."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ashcore.engine.frozen.result import frozen_in
from ashcore.engine.outcome import TaskOutcome
from ashcore.languages.phrasebook import has_words
from ashcore.pages.evaluate.frozen.answers import frozen_answer
from ashcore.pages.evaluate.jinja.language import Joined
from ashcore.pages.evaluate.results import Results
from ashcore.pages.model.downloads import exhibit_path, slug
from ashcore.pages.model.marks import Explorable, LivePage, Mark
from ashcore.pages.model.shown import MAX_ROWS_SHOWN, Answer, Unfrozen
from ashcore.pages.translate.exhibits import has_outlined_text, translated
from ashcore.results import Figure, File, Table
from ashcore.results.decode import Exhibit, as_text, children
from ashcore.results.withheld import NO_RECIPE, NotFrozen, known_part

OUTLINED = "a Matplotlib figure's letters are shapes; set rcParams['svg.fonttype'] = 'none'"


class PageTranslator:
    def __init__(self, page: LivePage, results: Results) -> None:
        self._page = page
        self._results = results
        self._language = page.language
        self._produced: dict[str, set[str]] = {}

    def translate(self) -> None:
        page = self._page
        page.marks[:] = map(self._mark, page.marks)
        passages = {id(mark.content): mark for mark in page.marks if mark.kind == "explore"}
        for mark in passages.values():
            self._passage(mark.content, mark.line)
        for name in page.uses.keys() - page.placed_warnings:
            result = self._results.of(name)[0].result
            for warning in result.warnings if result else ():
                self._say(page.uses[name], warning.message)

    def _say(self, line: int, text: str) -> str:
        said, missing = self._language.texts.translate(text)
        for each in missing:
            self._page.untranslated.setdefault(each, line)
        return said

    def _mark(self, mark: Mark) -> Mark:
        say = partial(self._say, mark.line)
        if mark.kind == "value" and mark.content is not None:
            return replace(mark, text=self._value(mark.content, mark))
        if mark.kind in ("checks", "warnings"):
            return replace(mark, content=[f._replace(message=say(f.message)) for f in mark.content])
        if mark.kind != "exhibit" or mark.exhibit is None:
            return mark
        try:
            is_chart = isinstance(mark.exhibit, Figure) and mark.exhibit._recipe and mark.key
            made = self._chart(mark) if is_chart else translated(mark.exhibit, say, self._language)
        except ValueError as error:
            self._page.fail(mark.line, f"{mark.expression} cannot be translated: {error}")
            return mark
        made.caption = self._if_produced(made.caption, mark)
        if isinstance(made, Figure) and has_outlined_text(made):
            self._page.untranslated.setdefault(OUTLINED, mark.line)
        after = replace(mark, exhibit=made)
        is_public = mark.key and (not mark.part or mark.part in self._page.shows.parts)
        if is_public and after.download() != mark.download():
            return replace(after, path=self._path_of_copy(mark, made))
        return after

    def _path_of_copy(self, mark: Mark, made: Exhibit) -> str:
        """Return the path of a translated download. A table may be shown in several shapes."""
        path, language = exhibit_path(mark.key, made), slug((self._language.tag,))
        if isinstance(made, File):
            return f"{path.removesuffix(made.name)}{language}/{made.name}"
        left_out = set[str]()
        if isinstance(made, Table) and mark.part:
            can_lack = {"labels", "rows"} if len(made.rows) > MAX_ROWS_SHOWN else {"labels"}
            left_out = mark.part.leaves_out & can_lack
        stem, _, suffix = path.rpartition(".")
        return ".".join([stem, *(f"fewer-{each}" for each in sorted(left_out)), language, suffix])

    def _chart(self, mark: Mark) -> Exhibit:
        """Redraw a chart. A frozen one has no raw data, so its drawing is a frozen answer."""
        assert isinstance(mark.exhibit, Figure)
        name, texts = self._results.outcomes[mark.key[0]].task.name, {}
        answer = Answer(".".join(mark.key), self._language.tag, 0, {}, frozenset([name]))
        is_shown, made = mark.part in self._page.shows.parts, copy.copy(mark.exhibit)

        def say(text: str) -> str:
            texts[text] = self._say(mark.line, text)
            return texts[text]

        if made._recipe != NO_RECIPE:
            made.svg = vars(translated(made, say, self._language))["svg"]
        elif is_shown:
            try:
                frozen = frozen_answer(self._results, mark.key[0], *answer[:3])
                if any(say(text) != said for text, said in frozen["texts"].items()):
                    raise NotFrozen
                made.svg, answer = frozen["svg"], answer._replace(taken_from=mark.key[0])
            except NotFrozen:
                self._page.shows.add(Unfrozen(mark.key[0], mark.line, "this chart's translation"))
        if is_shown:
            self._page.shows.add(answer._replace(value={"texts": texts, "svg": made.svg}))
        return made

    def _value(self, value: Any, mark: Mark) -> str:
        words = self._language.words
        if isinstance(value, Joined):
            items = (each if isinstance(each, bool) else str(each) for each in value.parts)
            return value.separator.join(self._value(each, mark) for each in items)
        if isinstance(value, list | tuple):
            said = [(self._value(each, mark), isinstance(each, list | tuple)) for each in value]
            parts = (f"({text})" if is_nested else text for text, is_nested in said)
            return words.listed(parts)
        if isinstance(value, bool):
            return words("True") if value else words("False")
        return self._if_produced(value, mark) if isinstance(value, str) else as_text(value)

    def _if_produced(self, text: str, mark: Mark) -> str:
        """Translate `text` only if an analysis produced it. The page's own words need no change."""
        produced = map(self._texts_of, mark.analyses)
        is_produced = has_words(text) and any(text.casefold() in texts for texts in produced)
        return self._say(mark.line, text) if is_produced else text

    def _texts_of(self, name: str) -> set[str]:
        if name not in self._produced:
            runs = self._results.of(name)
            self._produced[name] = texts_produced(runs)
        return self._produced[name]

    def _passage(self, passage: Explorable, line: int) -> None:
        for variation in passage.variations:
            variation.marks[:] = map(self._mark, variation.marks)
        for name, values in passage.axes.items():
            for text in (name.replace("_", " "), *(v for v in values if isinstance(v, str))):
                passage.shown_as[text] = self._say(line, text)


def texts_produced(runs: list[TaskOutcome]) -> set[str]:
    """Return every text in these runs' parameters and results, in lower case."""
    sources: list[Any] = [[each.task.params, each.result and each.result.values] for each in runs]
    sources += [frozen.record.texts] if (frozen := frozen_in(runs[0])) else []
    return {text.casefold() for text in _texts(sources)}


def _texts(value: Any) -> Iterator[str]:
    value = known_part(value)
    if isinstance(value, str):
        yield value
    elif isinstance(value, Exhibit):
        yield value.caption
        yield from _texts([value.columns, value.rows] if isinstance(value, Table) else None)
    for step, child in children(value):
        yield from [step] if isinstance(value, dict) else ()
        yield from _texts(child)
