"""Computes how often a random player takes each choice, in a part of the story that has loops.

Let `links[i, j]` weigh the choices from state i to state j, and `offers[i]` all that i offers. The
*share* of i is the expected number of times that a choice of weight 1 is taken there, so that

    share[j] * offers[j] = inflow[j] + sum(share[i] * links[i, j] for every i)
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ashcore.story.solver.elimination import SMALL, eliminate, without_diagonal
from ashcore.story.solver.iteration import krylov, push
from ashcore.story.solver.limits import Budget
from ashcore.story.solver.state_graph import can_reach
from ashcore.story.solver.state_sets import Array

_BLOCK = 2**14
_CHEAP_FILL = 8


def loop_shares(links: csr_array, offers: Array, inflow: Array, budget: Budget) -> Array:
    """Return how often a choice of weight 1 is expected to be taken in each state of a loop.

    A state from which play can never leave the loop gets 0.
    """
    leavers = np.flatnonzero(can_reach(links, offers > links.sum(axis=1), budget))
    budget.reserve(48 * links.nnz + 64 * len(offers))
    # Long doubles are needed because play may go round a loop more than 1e308 times.
    shares = np.zeros(len(offers), np.longdouble)
    order, cuts = _blocks(links, leavers)
    # A choice that leads back to the same state only delays play, so its weight is dropped.
    offers = (offers - links.diagonal())[order]
    links, inflow = without_diagonal(links[order][:, order]), inflow[order]
    for start, stop in pairwise(cuts):
        if total := inflow[start:stop].sum():
            rows, part = links[start:stop], slice(start, stop)
            block = total * _solve(rows[:, part], offers[part], inflow[part] / total, budget)
            shares[order[part]] = block
            onward = rows[:, stop:].tocoo()
            np.add.at(inflow[stop:], onward.col, (block[onward.row] * onward.data).astype(float))
    return shares


def _blocks(links: csr_array, states: Array) -> tuple[Array, list[int]]:
    """Return `states` reordered, and indexes that cut them into blocks with no backward links."""
    if len(states) > _BLOCK:
        links = links.copy()
        links.sum_duplicates()  # `connected_components` needs a matrix without duplicate entries.
        _, labels = connected_components(links, connection="strong")
        # SciPy numbers components in reverse topological order, but does not promise to, so check.
        if (np.repeat(labels, np.diff(links.indptr)) >= labels[links.indices]).all():
            states = states[np.argsort(-labels[states], kind="stable")]
            ranks = -labels[states]
            cuts = np.unique(ranks.searchsorted(ranks[::_BLOCK]))
            return states, [*cuts.tolist(), len(states)]
    return states, [0, len(states)]


def _solve(links: csr_array, offers: Array, inflow: Array, budget: Budget) -> Array:
    """Return each state's share, trying the quickest method first. `inflow` must sum to 1."""
    exits = offers - links.sum(axis=1)
    methods: tuple[Callable[[], Array | None], ...] = (
        lambda: push(links, offers, inflow, budget) if len(offers) > SMALL else None,
        lambda: eliminate(links, exits, inflow, budget, max_fill=_CHEAP_FILL * links.nnz),
        lambda: krylov(links, offers, inflow, budget),
        lambda: eliminate(links, exits, inflow, budget),
    )
    return next(shares for method in methods if (shares := method()) is not None)
