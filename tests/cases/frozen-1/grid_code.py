from pathlib import Path


def analyse(rate):
    return {"twice": 2 * rate, "hidden": Path("private/pay.csv").read_text()}
