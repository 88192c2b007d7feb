def analyse():
    return {"n": 3}
