"""The proxy for frustration that two chapters share."""

from ashcore.games.ashdeck.expedition import Expedition


def frustrations(run: Expedition, per_loss: int, per_rejection: int) -> list[int]:
    """The points that each fight adds. They never wear off."""
    return [
        per_loss * (fight.outcome != "won") + per_rejection * fight.rejected for fight in run.fights
    ]
