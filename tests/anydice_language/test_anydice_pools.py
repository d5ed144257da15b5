"""What looks inside a pool, against every roll written out."""

from itertools import product

from enumeration import chances, uniform
from hypothesis import given
from hypothesis import strategies as st

from diceodds import anydice

FACES = st.lists(st.integers(-2, 4), min_size=1, max_size=4)
NUMBERS = st.lists(st.integers(-1, 5), max_size=3)


def written(numbers):
    return "{" + ", ".join(map(str, numbers)) + "}"


@given(st.integers(1, 4), FACES, FACES, NUMBERS, st.integers(-1, 5), st.booleans())
def test_pools(count, faces, other, numbers, n, rising):
    pool, listed, keep = f"{count}d{written(faces)}", written(numbers), max(n, 0)
    rolls = [sorted(roll) for roll in product(faces, repeat=count)]
    mixed = [sorted([*roll, face]) for roll in rolls for face in other]
    placed = [roll if rising else roll[::-1] for roll in rolls]
    picks = [sum(roll[p - 1] for p in numbers if 1 <= p <= count) for roll in placed]
    low = (max(count - keep, 0) + 1) // 2
    cases = {
        f"{listed}@{pool}": picks,
        f"[pick {pool}]": picks,
        f"[highest {n} of {pool}]": [sum(roll[::-1][:keep]) for roll in rolls],
        f"[lowest {n} of {pool}]": [sum(roll[:keep]) for roll in rolls],
        f"[middle {n} of {pool}]": [sum(roll[low : low + keep]) for roll in rolls],
        f"[count {listed} in {pool}]": [sum(map(roll.count, numbers)) for roll in rolls],
        f"[{pool} contains {n}]": [int(n in roll) for roll in rolls],
        f"[highest {n} of {pool} and d{written(other)}]": [sum(r[::-1][:keep]) for r in mixed],
        f"[lowest {n} of {pool} and d{written(other)}]": [sum(r[:keep]) for r in mixed],
    }
    head = f'set "position order" to "{"lowest" if rising else "highest"} first" '
    head += f"function: pick S:s {{ result: {listed}@S }} "
    outputs = anydice(head + " ".join(f"output {text}" for text in cases))
    for (text, results), (_, dist) in zip(cases.items(), outputs, strict=True):
        assert chances(dist) == uniform(results), text
