run: grow:analyse
with: {rate: 5}
