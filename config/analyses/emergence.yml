run: ashcore.chapters.emergence:analyse
with:
  spec: config/ashdeck.json
  rules: config/ashdeck-rules.yml
  seeds: [201, 202, 203, 204, 205, 206, 207, 208]
  short_search: 3  # actions, for the negative cases
