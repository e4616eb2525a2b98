"""Time all ten acceptance vectors on thread-shaped and on random frameworks."""

import random
import time
from collections.abc import Iterator
from itertools import permutations

from fallax.argumentation import Framework, merge_twins, solve

TIME_LIMIT = 60
THREAD_SIZES = (500, 5_000, 50_000)
RANDOM_SHAPES = ((100, 0.1), (150, 0.1), (200, 0.03), (200, 0.3), (300, 0.01), (300, 0.025))
SEEDS = range(3)


def names(count: int) -> list[str]:
    return [str(number) for number in range(count)]


def sides(posts: int, rng: random.Random) -> list[int]:
    """1 for the claim and its supporters, -1 for deniers and 0 for neutral posts."""
    return [1, *rng.choices([1, -1, 0], weights=[15, 10, 75], k=posts - 1)]


def camps(posts: int) -> Framework:
    """Every denier and every supporter attack each other."""
    side = sides(posts, random.Random(0))
    camp = {s: frozenset(post for post in range(posts) if s and side[post] == s) for s in set(side)}
    return Framework(tuple(names(posts)), tuple(camp[-s] for s in side))


def branches(posts: int) -> Framework:
    """Opposed posts on one branch attack each other, and neutral posts attack themselves."""
    rng = random.Random(0)
    side = sides(posts, rng)
    ancestors: list[list[int]] = [[]]
    attacks = []
    for post in range(1, posts):
        parent = 0 if rng.random() < 0.3 else rng.randrange(post)
        ancestors.append([*ancestors[parent], parent])
        if not side[post]:
            attacks.append((post, post))
        for ancestor in ancestors[post]:
            if side[ancestor] * side[post] < 0:
                attacks += [(post, ancestor), (ancestor, post)]
    return Framework.from_attacks(names(posts), attacks)


def random_framework(count: int, density: float, seed: int) -> Framework:
    rng = random.Random(seed)
    attacks = (pair for pair in permutations(range(count), 2) if rng.random() < density)
    return Framework.from_attacks(names(count), attacks)


def cases() -> Iterator[tuple[str, Framework]]:
    for shape in (camps, branches):
        for posts in THREAD_SIZES:
            yield f"thread, {shape.__name__}", shape(posts)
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
