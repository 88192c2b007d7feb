run: ashcore.chapters.pacing_balance:analyse
tier: B
with:
  spec: config/ashdeck.json
  per_loss: 40
  per_rejection: 1
  budget: 100
  budgets: [50, 75, 100, 150, 200]
  steps: [1, 2, 4, 6]  # enemy HP added each fight
  far: 6  # fights
