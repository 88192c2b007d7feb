run: ashcore.chapters.invariants:analyse
with:
  spec: config/ashdeck.json
  seeds: 16
  bug_states: 2000
