"""Solving a loop by iteration, for an inflow that sums to 1. loops.py defines the terms.

Whatever an approximate answer leaves unbalanced is probability not yet accounted for, so its total
bounds the error of every probability further on. A method that cannot make it small returns None.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from ashcore.story.limits import Budget
from ashcore.story.state_sets import Array

_PUSH_ERROR = 1e-14
_PUSH_ROUND = 20
_KRYLOV_ERROR = 1e-11
_KRYLOV_GAIN = 1e-8
_KRYLOV_STEPS = 3000
_KRYLOV_RESTARTS = 6


def push(links: csr_array, offers: Array, inflow: Array, budget: Budget) -> Array | None:
    """Move the probability on, a choice at a time, for as long as it drains quickly."""
    step = (links @ diags_array(1 / offers)).T.tocsr()
    moving = inflow / offers
    shares, allowed = np.zeros(len(offers)), 4.0
    while (left := _dot(moving, offers)) > _PUSH_ERROR:
        if left > allowed:
            return None
        allowed *= 0.7
        budget.reserve(16 * len(offers))
        for _ in range(_PUSH_ROUND):
            shares += moving
            moving = step @ moving
    return shares


def krylov(links: csr_array, offers: Array, inflow: Array, budget: Budget) -> Array | None:
    """For loops too slow to push and too tangled to eliminate, such as a walk in three numbers."""
    budget.reserve(64 * links.nnz + 160 * len(offers))
    balance = (diags_array(offers, dtype=float) - links).T.tocsr()
    precise, scaled = balance.astype(np.longdouble), balance @ diags_array(1 / offers)
    shares, left = np.zeros(len(offers), np.longdouble), inflow
    for _ in range(_KRYLOV_RESTARTS):
        before = np.abs(left).sum()
        with np.errstate(all="ignore"):  # a breakdown shows in what is left
            shares += _bicgstab(scaled, left, budget) / offers
            left = (inflow - precise @ shares).astype(float)
            rounding = np.finfo(np.longdouble).eps * np.abs(shares * offers).sum()
        if np.abs(left).sum() + rounding <= _KRYLOV_ERROR:
            return np.maximum(shares, 0)
        if not np.abs(left).sum() < before:
            break
    return None


def _bicgstab(matrix: csr_array, goal: Array, budget: Budget) -> Array:
    """Van der Vorst's method. SciPy's uses BLAS threads, which crawl when the cores are busy."""
    shadow = np.random.default_rng(0).random(len(goal))
    solution, left, direction = np.zeros(len(goal)), goal, goal
    overlap, enough = _dot(shadow, left), _KRYLOV_GAIN**2 * _dot(goal, goal)
    for _ in range(_KRYLOV_STEPS):
        budget.reserve(0)
        moved = matrix @ direction
        alpha = overlap / _dot(shadow, moved)
        solution += alpha * direction
        left = left - alpha * moved
        if not _dot(left, left) > enough:
            break
        smoothed = matrix @ left
        omega = _dot(smoothed, left) / _dot(smoothed, smoothed)
        solution += omega * left
        left = left - omega * smoothed
        previous, overlap = overlap, _dot(shadow, left)
        direction = left + overlap / previous * alpha / omega * (direction - omega * moved)
    return solution


def _dot(first: Array, second: Array) -> np.float64:
    return np.float64(np.einsum("i,i", first, second))
