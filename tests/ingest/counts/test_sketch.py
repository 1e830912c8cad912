import random
from statistics import fmean

import pytest

from ingest.counts.sketch import SIZE, Sketch, key_of, pair


def random_keys(count, seed=0):
    chance = random.Random(seed)
    return [chance.getrandbits(64) for _ in range(count)]


def sketch_of(keys):
    sketch = Sketch()
    for key in keys:
        sketch.add(key)
    return sketch


@pytest.mark.parametrize("count", [0, 1, SIZE])
def test_it_is_exact_up_to_its_size(count):
    sketch = sketch_of(random_keys(count) * 3)
    assert (sketch.distinct, sketch.is_exact, sketch.total) == (count, True, 3 * count)


def test_estimates_are_unbiased_and_as_close_as_documented():
    # Each key comes twice, or the total would cut off every estimate that is too high.
    errors = [sketch_of(random_keys(5000, seed) * 2).distinct / 5000 - 1 for seed in range(60)]
    assert abs(fmean(errors)) < 0.01
    assert fmean(error**2 for error in errors) ** 0.5 < 0.035


def test_its_size_is_bounded():
    sketch = sketch_of(random_keys(50_000))
    assert len(sketch.pack()) == 16 + 12 * SIZE
    assert Sketch.unpack(memoryview(sketch.pack())) == sketch


def test_merging_gives_the_sketch_of_both():
    keys = random_keys(5000)
    merged = sketch_of(keys[:3000])
    merged.merge(sketch_of(keys[2000:]))
    assert merged == sketch_of(keys[:3000] + keys[2000:])


def test_subtracting_keeps_what_both_had():
    keys = random_keys(5000)
    sketch = sketch_of(keys[:3000] + keys[2000:])
    sketch.subtract(sketch_of(keys[2000:]))
    assert sketch.agrees_with(sketch_of(keys[:3000]))
    assert not sketch.agrees_with(sketch_of(keys[2000:]))
    assert sketch.distinct == pytest.approx(3000, rel=0.1)
    assert sketch.is_thin


def test_pairing_a_sample_gives_a_sample_of_the_pairs():
    keys = random_keys(5000)
    assert sketch_of(keys).paired_with(7).agrees_with(sketch_of(pair(key, 7) for key in keys))


def test_the_extreme_hashes_are_counted():
    assert sketch_of(map(key_of, [-(2**63), -1, 1, 2**63 - 2])).distinct == 4
