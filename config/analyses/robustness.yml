run: ashcore.chapters.robustness:analyse
tier: B
with:
  spec: config/ashdeck.json
  scans:  # first, last, step
    enemyHp: [20, 100, 1]
    enemyAttack: [0, 40, 1]
    rewardGold: [0, 24, 1]
  threshold: 200  # per mille of win rate
  seeds: 100
