run: ashcore.chapters.randomness:analyse
with:
  spec: config/ashdeck.json  # for its seed
  draws: 600
  weights: [1, 1, 2, 2, 3, 5]
  other_seeds: 200
