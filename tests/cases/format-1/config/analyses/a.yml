run: sample:analyse
with: {n: 3}
