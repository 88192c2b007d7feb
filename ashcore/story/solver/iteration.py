"""Solves the equations of loops.py by iteration, for an inflow that sums to 1.

The residual of an approximate solution is probability not yet accounted for, so its sum bounds the
error of every later probability. A method returns None if its residual stays too large.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import bicgstab
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from ashcore.story.solver.limits import Budget
from ashcore.story.solver.state_sets import Array

_PUSH_ERROR = 1e-14
_PUSH_ROUND = 20
_KRYLOV_ERROR = 1e-11
_KRYLOV_GAIN = 1e-8
_KRYLOV_STEPS = 600


def push(links: csr_array, offers: Array, inflow: Array, budget: Budget) -> Array | None:
    """Solve a loop by power iteration, or return None if probability leaves it too slowly."""
    step = (links @ diags_array(1 / offers)).T.tocsr()
    moving = inflow / offers
    shares, allowed = np.zeros(len(offers)), 4.0
    while (left := np.einsum("i,i", moving, offers)) > _PUSH_ERROR:
        if left > allowed:
            return None
        allowed *= 0.7
        budget.reserve(16 * len(offers))
        for _ in range(_PUSH_ROUND):
            shares += moving
            moving = step @ moving
    return shares


def krylov(links: csr_array, offers: Array, inflow: Array, budget: Budget) -> Array | None:
    """Solve a loop by BiCGSTAB with iterative refinement, or return None if progress stalls."""
    budget.reserve(64 * links.nnz + 160 * len(offers))
    balance = (diags_array(offers, dtype=float) - links).T.tocsr()
    precise = balance.astype(np.longdouble)
    shares, left = np.zeros(len(inflow), np.longdouble), inflow
    # Floating-point warnings are ignored because the residual is checked. BLAS gets one thread,
    # because several threads are very slow when the cores are busy.
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        while True:
            before = np.abs(left).sum()
            shares += _bicgstab(balance, left, budget)
            left = (inflow - precise @ shares).astype(float)
            rounding = np.finfo(np.longdouble).eps * np.abs(shares * balance.diagonal()).sum()
            if np.abs(left).sum() + rounding <= _KRYLOV_ERROR:
                return np.maximum(shares, 0)
            if not np.abs(left).sum() < before / 10:
                return None


def _bicgstab(balance: csr_array, goal: Array, budget: Budget) -> Array:
    """Return an approximate solution of `balance @ x = goal`, even if BiCGSTAB did not converge."""
    # SciPy tests for a breakdown with an absolute tolerance, so `goal` is scaled to sum to 1.
    # BiCGSTAB also breaks down if the first residual is mostly zeros, so the first guess is random.
    scale = np.abs(goal).sum()
    preconditioner = diags_array(1 / balance.diagonal())
    start = preconditioner @ np.random.default_rng(0).random(len(goal)) / len(goal)
    solve = partial(bicgstab, rtol=_KRYLOV_GAIN, maxiter=_KRYLOV_STEPS, M=preconditioner)
    solution: Array = solve(balance, goal / scale, start, callback=lambda _: budget.reserve(0))[0]
    return solution * float(scale)
