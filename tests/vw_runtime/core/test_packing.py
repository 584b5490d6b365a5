import pytest

from vw_runtime import InputError
from vw_runtime.core.files import cache_folder, replacing
from vw_runtime.core.packing import MOST_UNPACKED_BYTES, kind_of, pack, unpack

PACKED = pack("city", 2, {"streets": [1, 2]}, [b"abc", b"", b"de"])


def test_a_tree_and_its_buffers_come_back_in_this_version_or_a_newer():
    for newest_version in (2, 3):
        tree, buffers = unpack(PACKED, "city", newest_version, "a.bin")
        assert (tree, list(map(bytes, buffers))) == ({"streets": [1, 2]}, [b"abc", b"", b"de"])


def test_packed_bytes_say_what_they_are():
    assert (kind_of(PACKED), kind_of(b"<osm>")) == ("city", None)


@pytest.mark.parametrize(
    ("data", "kind", "version", "problem"),
    [
        (b"", "city", 2, "this is not a vw-runtime city"),
        (PACKED, "world snapshot", 2, "this is a city, not a world snapshot"),
        (PACKED, "city", 1, "this city has format 2, .* up to 1; upgrade"),
    ],
    ids=["foreign", "other kind", "too new"],
)
def test_the_wrong_bytes_are_refused_by_name(data, kind, version, problem):
    with pytest.raises(InputError, match=rf"a\.bin: {problem}"):
        unpack(data, kind, version, "a.bin")


def test_bytes_cut_short_anywhere_are_refused():
    for length in range(len(PACKED)):
        with pytest.raises(InputError):
            unpack(PACKED[:length], "city", 2, "a.bin")


def test_a_damaged_byte_anywhere_is_refused():
    for place in range(len(PACKED)):
        damaged = bytearray(PACKED)
        damaged[place] ^= 0xFF
        with pytest.raises(InputError):
            unpack(bytes(damaged), "city", 2, "a.bin")


def test_a_file_is_replaced_only_by_a_write_that_finishes(tmp_path):
    def write(text, *, fail):
        with replacing(path) as scratch:
            scratch.write_text(text)
            if fail:
                raise KeyboardInterrupt

    path = tmp_path / "run.vwr"
    write("first", fail=False)
    with pytest.raises(KeyboardInterrupt):
        write("second", fail=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["first"]


def test_there_is_no_cache_where_no_folder_can_be_made(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("VW_CACHE_DIR", str(tmp_path / "file"))
    assert cache_folder("kernels") is None


def test_a_body_beyond_the_limit_is_refused_before_it_is_unpacked():
    claim = b"\x28\xb5\x2f\xfd\xe0" + (MOST_UNPACKED_BYTES * 2).to_bytes(8, "little")
    with pytest.raises(InputError, match="unpack to 2,048 MiB, and the limit is 1,024"):
        unpack(b"vw-runtime city 2\n" + claim, "city", 2, "a.bin")
