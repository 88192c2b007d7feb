run: ashcore.chapters.threshold:analyse
tier: B
with:
  story: config/lighthouse.yml
  choice: stay
  variable: trust
  rare: 0.01
  plays: 2000
  seed: 1
