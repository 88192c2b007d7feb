"""Charts of every kind, from the everyday to the awkward."""

import math
import random

import numpy as np

from ashcore.charts import bars, graph, heatmap, histogram, lines, verdict_grid

LONG = "An exceedingly long label that goes on well past what any chart has the room to show " * 2
CJK = ["打击", "重击与连续攻击的组合", "防御", "灯台守の日誌を読む", "등대지기"]
SCRIPTS = ["WWWWMMMM", "Широкий щит", "Ångström ÆØ", "🎲🎲🎲 dice", "a<b & c>d", "مرحبا بالعالم"]
FIGHT = [
    ("start", "playing", "deal"),
    ("playing", "playing", "play a card"),
    ("playing", "playing", "rejected"),
    ("playing", "enemy's turn", "end turn"),
    ("playing", "won", "enemy HP ≤ 0"),
    ("enemy's turn", "playing", "next turn"),
    ("enemy's turn", "lost", "no HP or no turns"),
]


def story(scenes=36, seed=3):
    chance = random.Random(seed)
    places = ["harbour", "tavern", "the lamp room", "cellar", "storm", "keeper's journal", "pier"]
    names = [f"{chance.choice(places)} {index}" for index in range(scenes)]
    endings = ["sinking", "keeper", "truth", "departure", "silence"]
    edges = [(names[max(i - chance.randint(1, 4), 0)], names[i]) for i in range(1, scenes)]
    edges += [(names[i], names[i + chance.randint(2, 5)]) for i in range(0, scenes - 5, 2)]
    edges += [(names[-1 - i], endings[i % 5]) for i in range(9)]
    edges += [(names[9], "sinking"), (names[12], names[3])]
    kinds = {names[0]: "start"} | dict.fromkeys(endings, "ending")
    return graph(edges, kinds=kinds, title="A story map")


def everyday():
    chance = random.Random(1)
    rates = {
        name: {x: 1 / (1 + math.exp((x - middle) / 2)) for x in range(0, 31, 2)}
        for name, middle in [("best play", 22), ("fixed strategy", 16), ("random play", 10)]
    }
    band = {x: (max(y - 0.1, 0), min(y + 0.1, 1)) for x, y in rates["random play"].items()}
    return {
        "bars": bars({"a": 1, "b": 2}, title="Two bars"),
        "bars_grouped": bars(
            {name: {f: chance.randint(40, 160) for f in range(1, 5)} for name in "ABCD"},
            title="Draws of each face",
            category_label="Face",
            value_label="Draws",
            marks={"even share": 100},
        ),
        "bars_flat": bars(
            {
                "exact": {"the ship goes down with all hands": 0.41, "keeper": 0.2, "truth": 0.004},
                "sampled": {"the ship goes down with all hands": 0.4, "keeper": 0.22, "truth": 0},
            },
            intervals={"sampled": {"keeper": (0.19, 0.25)}},
            value_format=".1%",
            horizontal=True,
            marks={"rare": 0.05},
            value_label="Share of plays",
            title="Endings",
        ),
        "bars_panels": bars(
            {f"seed {s}": dict(enumerate([50, 30 + s, 11, -s])) for s in (1, 2, 3)},
            panels=True,
            category_label="Turn",
            value_label="Enemy HP",
        ),
        "lines": lines(
            rates,
            intervals={"random play": band},
            value_format=".0%",
            x_marks={"today": 6},
            y_marks={"half": 0.5},
            title="Win rate by enemy attack",
            x_label="enemyAttack",
            y_label="Win rate",
        ),
        "lines_log": lines(
            {f"G = {g}": [g**t for t in range(60)] for g in (1.3, 1.1, 0.9)}, log=True
        ),
        "lines_steps": lines({0: 0, 9: 12, 20: 24, 30: 36, 60: 36}, steps=True, y_label="Gold"),
        "heatmap": heatmap(
            {
                d: {g: None if g * d > 4000 else g // 50 + d for g in range(600, 1300, 100)}
                for d in range(5)
            },
            title="Turns to settle",
            row_label="Delay",
            column_label="Gain",
            value_label="Turns",
            missing="never",
        ),
        "verdicts": verdict_grid(
            {
                "playerHp": {"fight": "active", "expedition": "active"},
                "turnLimit": {"fight": "dormant", "expedition": "dormant"},
                "rewardGold": {"fight": "dead", "expedition": "active"},
            },
            tones={"active": "good", "dormant": "warning", "dead": "bad"},
            title="Which parameters matter",
        ),
        "verdicts_dense": verdict_grid(
            {
                r: {c * 50: chance.choice(["settles", "slow", "grows"]) for c in range(20)}
                for r in range(4)
            },
            row_label="Delay in turns",
            column_label="Gain",
        ),
        "histogram": histogram([chance.randint(1, 6) + chance.randint(1, 6) for _ in range(300)]),
        "histogram_rows": histogram(
            {
                name: [chance.gauss(30, sd) for _ in range(200)]
                for name, sd in [("deal", 8), ("dice", 12)]
            },
            marks={"dud": 18, "burst": 46},
            x_label="Damage",
            title="Opening hands",
        ),
        "graph": graph(FIGHT, kinds={"won": "end", "lost": "end"}, title="A fight"),
        "graph_story": story(),
    }


AWKWARD_VALUES = {
    "empty": [],
    "one": [5],
    "zeros": [0, 0, 0],
    "equal": [7.5, 7.5, 7.5],
    "nearly_equal": [0.3, 0.1 + 0.2],
    "negative": [-3, -40, -12],
    "mixed": [-1200, 30, 0, 860],
    "huge": [1e300, -1e300, 3e299],
    "large": [123456789012, 123456789013, 123456789015],
    "tiny": [1e-12, 3e-12, 2.5e-13],
    "gaps": [1, None, float("nan"), 4, None, 2, 3],
    "all_missing": [None, None],
    "numpy": np.array([1.5, np.nan, 3], dtype=np.float32),
    "many": [index % 17 for index in range(150)],
}
AWKWARD_NAMES = {
    "long": [LONG, LONG + "!", "short"],
    "unbroken": ["W" * 90, "m" * 90],
    "cjk": CJK,
    "scripts": SCRIPTS,
    "many": [f"item {index}" for index in range(40)],
}


def awkward():
    charts = {}
    for case, values in AWKWARD_VALUES.items():
        row = dict(enumerate(values))
        charts[f"bars_{case}"] = bars(row)
        charts[f"bars_flat_{case}"] = bars(row, horizontal=True)
        charts[f"bars_panels_{case}"] = bars({"a": row, "b": row}, panels=True)
        charts[f"lines_{case}"] = lines(values)
        charts[f"lines_x_{case}"] = lines([(x, 1) for x in values if x is not None and x == x])
        charts[f"histogram_{case}"] = histogram(values)
        charts[f"heatmap_{case}"] = heatmap({"row": row}, row_label="Row")
        charts[f"heatmap_tall_{case}"] = heatmap({key: {"x": v} for key, v in row.items()})
    for case, names in AWKWARD_NAMES.items():
        row = {name: index + 1 for index, name in enumerate(names)}
        few, text = dict(list(row.items())[:8]), names[1]
        axes = {"title": text, "x_label": text, "y_label": text}
        sides = {"title": text, "row_label": text, "column_label": text}
        charts[f"bars_named_{case}"] = bars(row, title=text, value_label=text, marks=few)
        charts[f"lines_over_{case}"] = lines(row)
        charts[f"bars_upright_{case}"] = bars(row, horizontal=False, category_label=text)
        charts[f"bars_series_{case}"] = bars(dict.fromkeys(few, few))
        charts[f"lines_named_{case}"] = lines(
            {n: [1, v] for n, v in row.items()}, x_marks=few, **axes
        )
        charts[f"histogram_named_{case}"] = histogram({n: [1, 2] for n in few}, marks=few, **axes)
        charts[f"heatmap_named_{case}"] = heatmap(dict.fromkeys(few, row), **sides)
        charts[f"verdicts_{case}"] = verdict_grid({n: {m: m for m in few} for n in few}, **sides)
        ring = [(a, b, a) for a, b in zip(names, [*names[1:], names[0]], strict=True)]
        charts[f"graph_{case}"] = graph([*ring, (text, text, text)], kinds={text: text})
        charts[f"graph_star_{case}"] = graph([("hub", name) for name in names])
    return charts
