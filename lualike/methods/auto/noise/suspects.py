"""Which measurement is the likeliest fluke: the one whose cost is most out of line with its neighbours'."""

import numpy as np

from ....model.kernels.draws import Array

NEIGHBOURS = 3
RAGGED = 0.7  # how often nearest neighbours differ, beside any two points, if place says little of the cost


class Suspects:
    """`oddness` is about 1 where f is smooth, and infinite where one point breaks a plateau."""

    def __init__(self, points: Array, costs: Array) -> None:
        n, points = len(costs), points - points[costs.argmin()]  # near the best, distances keep their digits
        k, products = min(NEIGHBOURS, n - 1) or 1, points @ points.T
        squares = products.diagonal()[:, None] + products.diagonal() - 2 * products
        np.fill_diagonal(squares, np.inf)
        near = squares.argpartition(k - 1, axis=1)[:, :k]
        reach = middle(np.take_along_axis(squares, near, 1))
        jumps = middle(abs(costs[:, None] - costs[near]))
        usual = middle(jumps[near]) * np.fmax(reach / middle(reach[near]), 1)  # a bowl rises as the square
        self.oddness = np.where(jumps > 0, jumps / usual, 0)
        self.ties = (costs[:, None] == costs).mean(axis=1)  # the share of the points with each one's cost
        self.ragged = bool((costs != costs[squares.argmin(axis=1)]).mean() > RAGGED * (1 - self.ties.mean()))
        self.costs = costs

    def likeliest(self, cleared: list[bool]) -> int:
        """Not one that is `cleared`, if there is another. Among equals, the rarest cost, then the lowest."""
        return int(np.lexsort((self.costs, self.ties, -self.oddness, np.array(cleared)))[0])


def middle(cells: Array) -> Array:
    return np.sort(cells, axis=1)[:, cells.shape[1] // 2]
