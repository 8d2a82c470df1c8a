"""Least squares with no negative weight, for a few dozen numbers."""
from collections.abc import Sequence

SWEEPS = 20000  # terms that grow together make the descent slow


def fit(rows: Sequence[Sequence[float]], values: Sequence[float]) -> list[float]:
    """The weights that bring each row's weighted sum relatively nearest to its value.

    By coordinate descent: each weight in turn is set to its best, given the others.
    """
    columns = list(zip(*([term / value for term in row] for row, value in zip(rows, values))))
    products = [[weigh(left, right) for right in columns] for left in columns]
    weights = [0.0] * len(columns)
    for _ in range(SWEEPS):
        for index, (column, product) in enumerate(zip(columns, products)):
            if product[index]:
                step = (sum(column) - weigh(product, weights)) / product[index]
                weights[index] = max(0.0, weights[index] + step)
    return weights


def weigh(terms: Sequence[float], weights: Sequence[float]) -> float:
    return sum(term * weight for term, weight in zip(terms, weights, strict=True))
