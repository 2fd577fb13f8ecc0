import gzip
import io

import nbtlib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balance import InputError
from balance.games.colony.readers import nbt
from tests.fuzzing import seeded
from tests.games.colony.readers import saves

ROOT = b"\x0a\x00\x00"
NAMES = ["a", "b", "ж"]


def read(data, names=NAMES):
    return nbt.NbtReader(set(names)).read(io.BufferedReader(io.BytesIO(data)), "the file")


def whole(bits):
    return st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


LEAVES = [
    whole(8).map(nbtlib.Byte),
    whole(16).map(nbtlib.Short),
    whole(32).map(nbtlib.Int),
    whole(64).map(nbtlib.Long),
    st.floats(allow_nan=False, width=32).map(nbtlib.Float),
    st.floats(allow_nan=False).map(nbtlib.Double),
    st.text(max_size=5).map(nbtlib.String),
    st.lists(whole(8), max_size=3).map(nbtlib.ByteArray),
    st.lists(whole(32), max_size=3).map(nbtlib.IntArray),
    st.lists(whole(64), max_size=3).map(nbtlib.LongArray),
]


def compounds(inner):
    return st.dictionaries(st.sampled_from([*NAMES, "skipped"]), inner, max_size=4).map(nbtlib.Compound)


TAGS = st.recursive(
    st.one_of(*LEAVES, *(st.lists(leaf, max_size=3).map(nbtlib.List) for leaf in LEAVES)),
    lambda inner: compounds(inner) | st.lists(compounds(inner), max_size=3).map(nbtlib.List),
    max_leaves=10,
)


def wanted(value):
    if isinstance(value, dict):
        return {name: wanted(item) for name, item in value.items() if name in NAMES}
    if isinstance(value, list):
        return [wanted(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


@seeded(150)
@given(compounds(TAGS), st.booleans())
def test_reads_the_wanted_part_of_whatever_nbtlib_writes(root, packed):
    assert read(saves.encoded(root, packed=packed)) == wanted(root.unpack())


@pytest.mark.parametrize("packed", [False, True])
def test_a_file_cut_at_any_byte_is_refused(packed):
    data = saves.encoded({"a": [{"b": "text"}], "skipped": nbtlib.IntArray([1, 2]), "b": 2.5}, packed=packed)
    for length in range(2, len(data)):
        with pytest.raises(InputError, match="truncated"):
            read(data[:length])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"[combat]", "not a Minecraft data file"),
        (gzip.compress(bytes(1_000_000)), "not a Minecraft data file"),
        (ROOT + b"\x63\x00\x01a", "no known kind"),
        (ROOT + b"\x09\x00\x01a\x0a\x7f\xff\xff\xff", "4,000,000 tags of colony data"),
        (ROOT + b"\x09\x00\x01x\x0a\x7f\xff\xff\xff", "20,000,000 tags"),
        (ROOT + b"\x0c\x00\x01x\x7f\xff\xff\xff", "1,000 MB"),
        (ROOT + b"\x07\x00\x01x\xff\xff\xff\xff", "impossible length"),
        (ROOT + b"\x09\x00\x01x\x00\x00\x00\x00\x05", "impossible length"),
        (ROOT + b"\x0a\x00\x01x" * 5000, "nested too deeply"),
        (ROOT + b"\x0a\x00\x01a" * 5000, "nested too deeply"),
        (ROOT + b"\x09\x00\x01x" + b"\x09\x00\x00\x00\x01" * 5000, "nested too deeply"),
        (gzip.compress(ROOT + b"\x00")[:-8] + bytes(8), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_hostile_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


def test_another_mods_data_may_be_as_deep_as_minecraft_allows():
    assert read(ROOT + b"\x0a\x00\x01x" * 511 + b"\x00" * 511 + b"\x01\x00\x01a\x07\x00") == {"a": 7}


@pytest.mark.parametrize("packed", [False, True])
def test_the_wanted_tags_are_found_behind_megabytes_of_others(packed):
    items = [{"a": "x" * (nth * 997 % 32_000), "b": nbtlib.ByteArray([1] * nth)} for nth in range(200)]
    root = {"skipped": {"items": items, "map": nbtlib.LongArray(range(300_000))}, "a": 7}
    data = saves.encoded(root, packed=packed)
    assert read(data) == {"a": 7}
    with pytest.raises(InputError, match="truncated"):
        read(data[: len(data) // 2])


def test_a_flood_of_tags_is_refused():
    with pytest.raises(InputError, match="side by side"):
        read(ROOT + b"\x0a\x00\x01x" + b"\x01\x00\x00\x00" * 1_000_001)


def test_padding_after_the_data_counts_towards_the_limit(monkeypatch):
    monkeypatch.setattr(nbt, "MAX_BYTES", 2_000_000)
    with pytest.raises(InputError, match="2 MB unpacked"):
        read(gzip.compress(ROOT + bytes(3_000_000)))
