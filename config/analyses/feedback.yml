run: ashcore.chapters.feedback:analyse
with:
  snowball: 1100  # gains are per mille
  steady: 1000
  damped: 900
  creeping: 1002  # the negative case: too slow to show
  income: 12
  start: 50
  turns: 20
