run: ashcore.chapters.ending_distribution:analyse
with:
  story: config/lighthouse.yml
  plays: 2000
  seed: 1
  unlock: stay # the negative case drops this choice's condition
