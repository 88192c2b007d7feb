run: ashcore.chapters.delay:analyse
with:
  gain: 900  # per mille, for the loop that replaces its stock
  strong_gain: 750  # for the loop that corrects it
  income: 12
  delays: [0, 1, 2, 4]
  start: 0
  tolerance: 100  # per mille of the balance
  horizon: 400
  turns_drawn: 40
