run: grid_code:analyse
matrix: {rate: [1, 2, 3]}
