run: fit_code:analyse

