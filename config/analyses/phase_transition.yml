run: ashcore.chapters.phase_transition:analyse
with:
  spec: config/ashdeck.json
  enemy_hp: [20, 100, 10]  # first, last, step
  enemy_attack: [0, 40, 5]
  hand_size: [1, 12, 1]
  noisy_attack: 20  # the enemyAttack at which handSize is scanned
  seeds: 100
