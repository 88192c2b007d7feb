run: ashcore.chapters.readable_output:analyse
with:
  spec: config/ashdeck.json
  seeds: [1, 2, 3, 4]
