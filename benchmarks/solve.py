"""Time all ten acceptance vectors on random frameworks."""

import random
import time
from collections.abc import Iterator
from itertools import permutations

from fallax.argumentation import Framework, merge_twins, solve

TIME_LIMIT = 60
RANDOM_SHAPES = ((100, 0.1), (150, 0.1), (200, 0.03), (200, 0.3), (300, 0.01), (300, 0.025))
SEEDS = range(3)


def names(count: int) -> list[str]:
    return [str(number) for number in range(count)]


def random_framework(count: int, density: float, seed: int) -> Framework:
    rng = random.Random(seed)
    attacks = (pair for pair in permutations(range(count), 2) if rng.random() < density)
    return Framework.from_attacks(names(count), attacks)


def cases() -> Iterator[tuple[str, Framework]]:
    for count, density in RANDOM_SHAPES:
        for seed in SEEDS:
            yield f"random, density {density}, seed {seed}", random_framework(count, density, seed)


def main() -> None:
    print("| Framework | Arguments | After merging | Seconds | Timed out |")
    print("|---|--:|--:|--:|---|")
    for title, framework in cases():
        start = time.perf_counter()
        solution = solve(framework, time_limit=TIME_LIMIT)
        seconds = time.perf_counter() - start
        _, merged = merge_twins(framework.attackers)
        print(
            f"| {title} | {len(framework.names):,} | {len(merged):,} | {seconds:.3f} "
            f"| {', '.join(solution.timed_out)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
