"""Solves the equations of loops.py by iteration, for an inflow that sums to 1.

The residual of an approximate solution is probability not yet accounted for, so its sum bounds the
error of every later probability. A method returns None if its residual stays too large.
"""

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
    """Solve a loop with the BiCGSTAB iterative method, or return None if it does not converge."""
    budget.reserve(64 * links.nnz + 160 * len(offers))
    balance = (diags_array(offers, dtype=float) - links).T.tocsr()
    # Floating-point warnings are ignored because `_refined` checks the residual. BLAS gets one
    # thread, because several threads are very slow when the cores are busy.
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        return _refined(balance, inflow, budget)


def _refined(balance: csr_array, inflow: Array, budget: Budget) -> Array | None:
    """Solve `balance @ x = inflow` by iterative refinement, or return None if progress stalls."""
    precise = balance.astype(np.longdouble)
    shares, left = np.zeros(len(inflow), np.longdouble), inflow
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
    solution: Array = bicgstab(
        balance,
        goal / scale,
        start,
        rtol=_KRYLOV_GAIN,
        maxiter=_KRYLOV_STEPS,
        M=preconditioner,
        callback=lambda _: budget.reserve(0),
    )[0]
    return solution * float(scale)


def _dot(first: Array, second: Array) -> np.float64:
    return np.float64(np.einsum("i,i", first, second))
