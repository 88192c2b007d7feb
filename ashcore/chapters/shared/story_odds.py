"""Gives chapters the exact probabilities of a story's endings."""

from ashcore.story import Story, endings


def exact_odds(story: Story) -> dict[str, float]:
    """Return each ending's probability, likeliest first. Raise if the search was incomplete."""
    odds = endings(story)
    if not odds.complete:
        raise RuntimeError(f"the search was stopped by {odds.stopped_by}")
    chances = {name: ending.probability or 0.0 for name, ending in odds.endings.items()}
    return dict(sorted(chances.items(), key=lambda pair: -pair[1]))
