run: dice:analyse
with:
  count: 2
  faces: 6
