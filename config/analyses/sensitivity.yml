run: ashcore.chapters.sensitivity:analyse
tier: B
with:
  spec: config/ashdeck.json
  enemy_hp: [20, 80, 5]  # first, last, step
  seeds: 16
