run: grow:analyse
matrix: {rate: [1, 2]}
