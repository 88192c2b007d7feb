"""Digests that any language can reproduce: FNV-1a, 64 bits, over compact JSON in UTF-8."""

import json

from ashcore.games.ashdeck.state import State

FNV_OFFSET = 0xCBF29CE484222325
FNV_PRIME = 0x100000001B3


def compact_json(data: object) -> str:
    """The same text as JavaScript's `JSON.stringify`, for integers, text, lists and mappings."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def canonical_text(state: State, deck_size: int) -> str:
    """The state as one line of JSON, whose quoting keeps any card name unambiguous."""
    return compact_json(
        {
            "turn": state.turn,
            "playerHp": state.player_hp,
            "enemyHp": state.enemy_hp,
            "energy": state.energy,
            "block": state.block,
            "hand": state.hand,
            "drawn": deck_size - len(state.pile),
            "outcome": state.outcome,
        }
    )


def fnv1a(text: str) -> str:
    """Sixteen hex digits. It catches accidents; it is no defence against a forger."""
    value = FNV_OFFSET
    for byte in text.encode("utf-8"):
        value = (value ^ byte) * FNV_PRIME % 2**64
    return f"{value:016x}"
