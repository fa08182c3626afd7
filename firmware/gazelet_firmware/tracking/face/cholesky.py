"""Small normal equations with a diagonal prior, by Cholesky's U'U. A call to LAPACK would take longer."""

import math

from ...kernels.viper import Floats, Singles, compiled


@compiled
def factorise(normal: Singles, size: int, precisions: Floats, factor: Floats) -> None:
    """`normal` has one more row and column, which are ignored."""
    for row in range(size):
        at = row * size
        for column in range(row, size):
            factor[at + column] = normal[at + row + column]
        factor[at + row] += precisions[row]
        for above in range(row):
            share = factor[above * size + row]
            for column in range(row, size):
                factor[at + column] -= share * factor[above * size + column]
        scale = 1 / math.sqrt(max(factor[at + row], precisions[row]))
        for column in range(row, size):
            factor[at + column] *= scale


@compiled
def whiten(factor: Floats, size: int, vector: Floats) -> float:
    """Solve U'x = vector, in place. Returns x'x."""
    total = 0.0
    for row in range(size):
        vector[row] = solved = vector[row] / factor[row * size + row]
        total += solved * solved
        for column in range(row + 1, size):
            vector[column] -= solved * factor[row * size + column]
    return total


@compiled
def solve(factor: Floats, size: int, vector: Floats) -> None:
    """Solve U'Ux = vector, in place."""
    whiten(factor, size, vector)
    for row in range(size - 1, -1, -1):
        total = vector[row]
        for column in range(row + 1, size):
            total -= factor[row * size + column] * vector[column]
        vector[row] = total / factor[row * size + row]
