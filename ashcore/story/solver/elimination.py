"""Solves the equations of loops.py exactly, by removing states and joining their neighbours.

This is the method of Grassmann, Taksar and Heyman. It never subtracts, so it stays accurate where
Gaussian elimination returns noise, as in a loop that is left once in 10^30 rounds.
"""

import math
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from ashcore.story.solver.limits import Budget, LimitReached
from ashcore.story.solver.state_sets import Array

SMALL = 64  # A dense matrix is quickest for up to this many states.

_DENSE = 1 / 8
_SCRAMBLE = 2654435761


def eliminate(
    links: csr_array, exits: Array, inflow: Array, budget: Budget, max_fill: float = math.inf
) -> Array | None:
    """Return each state's share (see loops.py), or None if that adds over `max_fill` links.

    Every state must have a path to an exit. Raises LimitReached if the numbers overflow a float.
    """
    for dtype in (np.float64, np.longdouble):
        with np.errstate(all="ignore"):
            system = (links.astype(dtype), exits.astype(dtype), inflow.astype(dtype))
            shares = _sparse(*system, budget, max_fill)
            # Underflow loses a tiny amount at each visit to a state, so accept the result only if
            # the expected number of visits is small enough for the total loss to be negligible.
            if shares is None or shares.sum() * np.finfo(dtype).tiny < 1e-30:
                return shares
    raise LimitReached("precision")


def without_diagonal(matrix: csr_array) -> csr_array:
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    matrix.data[rows == matrix.indices] = 0
    matrix.eliminate_zeros()
    return matrix


def _sparse(
    links: csr_array, exits: Array, inflow: Array, budget: Budget, max_fill: float
) -> Array | None:
    rounds: list[tuple[Any, ...]] = []
    while len(exits) > SMALL and links.nnz < _DENSE * len(exits) ** 2:
        going, fill = _unlinked_states(links)
        max_fill -= fill
        if max_fill < 0:
            return None
        budget.reserve(4 * (links.nnz + fill) * (links.dtype.itemsize + 4))
        staying = ~going
        leaving, remaining = links[going][:, staying], links[staying]
        totals = leaving.sum(axis=1) + exits[going]
        onward, inward = diags_array(1 / totals) @ leaving, remaining[:, going]
        rounds.append((going, inward, inflow[going], totals))
        links = without_diagonal(remaining[:, staying] + inward @ onward)
        exits = exits[staying] + inward @ (exits[going] / totals)
        inflow = inflow[staying] + inflow[going] @ onward

    shares = _dense(links, exits, inflow, budget)
    for going, inward, direct, totals in reversed(rounds):
        wider = np.empty(len(going), shares.dtype)
        wider[~going] = shares
        wider[going] = (direct + shares @ inward) / totals
        shares = wider
    return shares


def _unlinked_states(links: csr_array) -> tuple[Array, int]:
    """Pick states with no links between them to eliminate together, and bound the links added."""
    size, outward = links.shape[0], np.diff(links.indptr)
    cost = outward * np.bincount(links.indices, minlength=size)
    # Break ties by a hash. By index, only one state of a chain would be eliminated per round.
    rank = cost + np.arange(size, dtype=np.int64) * _SCRAMBLE % 2**32 / 2**32
    sources, targets = np.repeat(np.arange(size), outward), links.indices
    going = cost <= np.median(cost)
    going[np.where(rank[sources] > rank[targets], sources, targets)] = False
    going[rank.argmax()] = False
    return going, int(cost[going].sum())


def _dense(sparse: csr_array, exits: Array, inflow: Array, budget: Budget) -> Array:
    size = len(exits)
    budget.reserve(2 * size * size * exits.itemsize)
    links, totals, shares = sparse.toarray(), np.empty_like(exits), np.empty_like(exits)
    for last in reversed(range(size)):
        totals[last] = links[last, :last].sum() + exits[last]
        onward, inward = links[last, :last] / totals[last], links[:last, last]
        links[:last, :last] += np.outer(inward, onward)
        exits[:last] += inward * (exits[last] / totals[last])
        inflow[:last] += inflow[last] * onward
    for state in range(size):
        shares[state] = (inflow[state] + shares[:state] @ links[:state, state]) / totals[state]
    return shares
