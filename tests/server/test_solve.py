import json
import random
from itertools import combinations, permutations, product

import pytest

from fallax.argumentation import SEMANTICS, Framework, merge_twins, read_framework, solve


def build(count, attacks):
    return Framework.from_attacks([str(n) for n in range(count)], attacks)


def extensions_by_definition(count, attacks):
    everything = frozenset(range(count))
    subsets = (frozenset(s) for size in range(count + 1) for s in combinations(everything, size))
    attacked = {
        s: {b for a, b in attacks if a in s}
        for s in subsets
        if not any(a in s and b in s for a, b in attacks)
    }
    complete = [
        s for s in attacked if s == everything - {b for a, b in attacks if a not in attacked[s]}
    ]

    def maximal(sets, measure):
        measures = {measure(s) for s in sets}
        return [s for s in sets if not any(measure(s) < other for other in measures)]

    return {
        "complete": complete,
        "preferred": maximal(complete, lambda s: s),
        "stable": [s for s in attacked if s | attacked[s] == everything],
        "semi-stable": maximal(complete, lambda s: s | attacked[s]),
        "stage": maximal(attacked, lambda s: s | attacked[s]),
    }


def assert_matches_brute_force(count, attacks):
    expected = {
        name: (set().union(*found), set(range(count)).intersection(*found))
        for name, found in extensions_by_definition(count, attacks).items()
    }
    framework = build(count, attacks)
    assert solve(framework).accepted == expected, attacks
    # Asked for alone, a semantics gets no help from the earlier ones.
    for name in SEMANTICS[1:]:
        assert solve(framework, [name]).accepted == {name: expected[name]}, attacks


def random_attacks(rng, count):
    density, mutual, loops = rng.uniform(0.5, 3) / count, rng.random(), rng.choice([0, 0.1, 0.3])
    attacks = {pair for pair in permutations(range(count), 2) if rng.random() < density}
    attacks |= {(b, a) for a, b in sorted(attacks) if rng.random() < mutual}
    return attacks | {(a, a) for a in range(count) if rng.random() < loops}


def test_every_reference_answer_is_reproduced(public_data):
    folder = public_data / "frameworks"
    codes = dict(zip(SEMANTICS, ["CO", "PR", "ST", "SST", "STG"], strict=True))
    references = [json.loads(line) for line in (folder / "answers.jsonl").read_text().splitlines()]
    assert len(references) == 145
    for reference in references:
        framework = read_framework((folder / f"instances/{reference['name']}.af").read_text())
        answers = {
            codes[name]: {
                task: sorted(int(framework.names[a]) for a in arguments)
                for task, arguments in zip(["DC", "DS"], answer, strict=True)
            }
            for name, answer in solve(framework).accepted.items()
        }
        assert answers == reference["accepted"], reference["name"]


@pytest.mark.parametrize("count", range(4))
def test_every_tiny_framework_matches_brute_force(count):
    pairs = list(product(range(count), repeat=2))
    for size in range(len(pairs) + 1):
        for attacks in combinations(pairs, size):
            assert_matches_brute_force(count, attacks)


@pytest.mark.parametrize("seed", range(5))
def test_random_frameworks_match_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(200):
        count = rng.randint(4, 11)
        assert_matches_brute_force(count, random_attacks(rng, count))


@pytest.mark.parametrize("seed", range(3))
def test_frameworks_full_of_twins_match_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(150):
        originals = random_attacks(rng, 5)
        origin = [*range(5), *rng.choices(range(5), k=4)]
        attacks = {
            (a, b)
            for a, b in product(range(9), repeat=2)
            if (origin[a], origin[b]) in originals
            # Copies of a self-attacker may or may not attack each other.
            and (a == b or origin[a] != origin[b] or rng.random() < 0.5)
        }
        assert len(merge_twins(build(9, attacks).attackers)[1]) <= 5
        assert_matches_brute_force(9, attacks)


@pytest.mark.parametrize("seed", range(3))
def test_frameworks_with_competing_ranges_match_brute_force(seed):
    # Choices that cover different self-attackers, which uniform random graphs rarely have.
    rng = random.Random(seed)
    for _ in range(60):
        attacks = {(a, a ^ 1) for a in range(8)} | {(a, a) for a in range(8, 13)}
        attacks |= {(rng.randrange(8), rng.randrange(8, 13)) for _ in range(7)}
        attacks |= {(rng.randrange(13), rng.randrange(8)) for _ in range(4)}
        assert_matches_brute_force(13, attacks)


def test_twins_need_the_same_targets_and_to_agree_on_attacking_themselves():
    class_of, _ = merge_twins(build(7, [(0, 1), (0, 2), (0, 3), (3, 4), (5, 5)]).attackers)
    assert class_of == [0, 1, 1, 2, 3, 4, 5]


def test_two_large_camps_are_solved_without_listing_their_attacks():
    supporters, deniers = frozenset(range(25_000)), frozenset(range(25_000, 50_000))
    framework = Framework(
        tuple(map(str, range(50_000))), (deniers,) * 25_000 + (supporters,) * 25_000
    )
    assert solve(framework).accepted == dict.fromkeys(SEMANTICS, (supporters | deniers, set()))


def test_floating_conclusions_hold_among_exponentially_many_extensions():
    hub = 400
    attacks = [(hub, hub)]
    for a, b, c, d in zip(*(range(start, hub, 4) for start in range(4)), strict=True):
        attacks += [(a, b), (b, a), (a, c), (b, c), (c, d), (c, hub)]
    accepted = solve(build(hub + 1, attacks)).accepted
    assert accepted["complete"].sceptical == set()
    assert accepted["preferred"].sceptical == set(range(3, hub, 4))
    assert accepted["semi-stable"] == accepted["preferred"]


def test_local_flaws_are_found_among_exponentially_many_ranges():
    # Each of a, b and c excludes the others. a covers x and z, b covers y, and c only z.
    hub = 180
    attacks = [(hub, hub)]
    for a, b, c, x, y, z in zip(*(range(start, hub, 6) for start in range(6)), strict=True):
        attacks += [*permutations([a, b, c], 2), (x, x), (y, y), (z, z)]
        attacks += [(a, x), (a, z), (b, y), (c, z), (a, hub), (b, hub), (c, hub)]
    accepted = solve(build(hub + 1, attacks)).accepted
    expected = ({n for n in range(hub) if n % 6 < 2}, set())
    assert accepted["semi-stable"] == accepted["stage"] == expected


def test_a_wider_range_counts_only_where_it_is_defended():
    # m covers more than its rivals j and k, but needs p against t. So beside q, they stand.
    rng = random.Random(0)
    for _ in range(20):
        hub, *others = rng.sample(range(81), 81)
        attacks, expected = [(hub, hub)], set()
        for p, q, m, j, k, t, x, y in zip(*(others[start::8] for start in range(8)), strict=True):
            attacks += [(p, q), (q, p), *permutations([m, j, k], 2), (t, t), (x, x), (y, y)]
            attacks += [(p, t), (t, m), (m, x), (q, y), (p, hub), (q, hub)]
            expected |= {p, q, m, j, k}
        assert solve(build(81, attacks)).accepted["semi-stable"] == (expected, set())


def test_a_long_odd_cycle_has_only_stage_extensions_to_offer():
    accepted = solve(build(5_001, [(n, (n + 1) % 5_001) for n in range(5_001)])).accepted
    assert accepted["preferred"] == accepted["semi-stable"] == (set(), set())
    assert accepted["stage"] == (set(range(5_001)), set())
