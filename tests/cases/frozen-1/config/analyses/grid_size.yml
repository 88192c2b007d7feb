run: grid_size_code:analyse

