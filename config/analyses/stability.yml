run: ashcore.chapters.stability:analyse
tier: B
with:
  spec: config/ashdeck.json
  gains: [300, 400, 500, 600, 700, 800, 900, 1000, 1100]  # per mille
  delays: [0, 1, 2, 3, 4]
  candidates: [[500, 1], [800, 1], [900, 0], [1000, 0], [1100, 0]]  # gain, delay
  nudge: 10  # percent of the gain
  income: 12
  start: 0
  tolerance: 100  # per mille of the balance
  horizon: 800
