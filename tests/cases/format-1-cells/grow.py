def analyse(rate: int):
    print("printed")
    return {"total": rate * 10, "spare": rate}
