"""Scores a player's frustration from lost fights and rejected actions."""

from ashcore.games.ashdeck.expedition import Expedition


def frustrations(run: Expedition, per_loss: int, per_rejection: int) -> list[int]:
    """The points that each fight adds. They never wear off."""
    points = []
    for fight in run.fights:
        loss = 0 if fight.outcome == "won" else per_loss
        points.append(loss + per_rejection * fight.rejected)
    return points
