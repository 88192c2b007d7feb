run: ashcore.chapters.emergence_grid:analyse
tier: B
with:
  spec: config/ashdeck.json
  rules: config/ashdeck-rules.yml
  seeds: [201, 202, 203, 204]
  energies: [2, 3, 4]
  hand_sizes: [4, 5, 6]
