run: ashcore.chapters.retirement:analyse
with:
  spec: config/ashdeck.json
  seeds: 16
