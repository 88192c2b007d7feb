run: ashcore.chapters.frustration:analyse
with:
  spec: config/ashdeck.json
  per_loss: 40
  per_rejection: 1
  budget: 100
  other_weights: [[40, 0], [20, 1], [20, 0], [80, 1], [40, 3]]  # per loss, per rejection
