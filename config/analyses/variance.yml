run: ashcore.chapters.variance:analyse
with:
  spec: config/ashdeck.json
  seeds: 200
  swing: 50  # a dud is this percentage below the mean, or more; a burst as far above
