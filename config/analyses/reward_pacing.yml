run: ashcore.chapters.reward_pacing:analyse
with:
  spec: config/ashdeck.json
  patience: 24  # cards without a reward
  gentle_step: 1  # enemy HP added each fight, for comparison
