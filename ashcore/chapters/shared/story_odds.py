"""Probabilities for chapters, which have nothing to say after a search that was cut short."""

from ashcore.story import Story, endings


def exact_odds(story: Story) -> dict[str, float]:
    """Each ending's probability, the likeliest first."""
    odds = endings(story)
    if not odds.complete:
        raise RuntimeError(f"the search was stopped by {odds.stopped_by}")
    chances = {name: ending.probability or 0.0 for name, ending in odds.endings.items()}
    return dict(sorted(chances.items(), key=lambda pair: -pair[1]))
