def analyse():
    import csv

    from ashcore import Table

    with open("private/pay.csv") as file:
        rows = [each | {"pay": int(each["pay"])} for each in csv.DictReader(file)]
    teams = {team: [r["pay"] for r in rows if r["team"] == team] for team in ("red", "blue")}
    print("fitted")
    return {
        "rows": rows,
        "low": min(r["pay"] for r in rows),
        "high": max(r["pay"] for r in rows),
        "teams": {team: {"size": len(pay), "top": max(pay)} for team, pay in teams.items()},
        "table": Table(
            ["team", "size"], [[t, len(pay)] for t, pay in teams.items()], rows[0]["name"]
        ),
        "tables": {r["name"]: Table(["team"], [[r["team"]]], "A team") for r in rows},
    }
