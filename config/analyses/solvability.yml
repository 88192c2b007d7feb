run: ashcore.chapters.solvability:analyse
with:
  spec: config/ashdeck.json
  few_states: 100
  bug_seeds: 16
