"""The reference deck. Pinned figures use this copy, so tuning the book's deck breaks no test."""

import json

from ashcore.files.documents import Document
from ashcore.games.ashdeck import Ashdeck, load_game
from ashcore.games.ashdeck.spec import read_spec
from tests.support import CASES

SPEC = CASES / "ashdeck.json"
GAME = load_game(SPEC)


def fight_cases(command):
    cases = json.loads((CASES / "fights.json").read_text(encoding="utf-8"))
    return [case for case in cases if case["command"] == command]


def spec_data(**changes):
    return json.loads(SPEC.read_text(encoding="utf-8")) | changes


def game_with(**changes):
    return Ashdeck(read_spec(Document(spec_data(**changes), "spec")))
