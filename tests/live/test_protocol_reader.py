import contextlib
import json

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vw.live import protocol
from vw.live.protocol import POSE, Poses, ProtocolError, decode_poses, encode, encode_poses, parse

pytestmark = pytest.mark.rule("NF1")
cheaply = settings(derandomize=True, deadline=None, max_examples=60)

FULL = {
    "hello": {"protocol": 1, "mode": "owner", "player": "Åsa", "at": [1, 2.5], "resume": "k"}
    | {"radius_m": 90, "pose_hz": 15, "events": ["bark"]},
    "do": {"command": "walk_to", "arguments": {"to": [1, 2]}},
    "view": {"radius_m": 300, "pose_hz": 1, "events": False, "overlays": [], "centre": [0, 0]},
    "pause": {"paused": False},
    "inspect": {"name": "ann"},
    "city": {},
}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


def as_sent(message):
    return json.loads(json.dumps(attrs.asdict(message)))


@pytest.mark.parametrize("type", protocol.MESSAGES)
def test_every_field_is_read_and_unknown_keys_are_ignored(type):
    message = parse(encode(type, id=7, from_a_later_version=[{}], **FULL[type]))
    assert as_sent(message) == {"id": 7, **FULL[type]}


def test_null_is_absent_and_a_whole_number_may_have_a_decimal_point():
    hello = parse('{"type": "hello", "protocol": 1.0, "id": 3.0, "mode": null}')
    assert hello == protocol.Hello(protocol=1, id=3)
    assert encode("done", id=hello.id) == '{"type":"done","id":3}'


@pytest.mark.parametrize(
    ("text", "code", "says"),
    [
        ("", "bad_json", "must be JSON"),
        ("[]", "bad_json", "JSON object"),
        ("[" * 4000, "bad_json", "must be JSON"),
        ('{"type": "view", "radius_m": NaN}', "bad_json", "must be JSON"),
        ('{"type": "inspect", "name": "\\ud800"}', "bad_json", "must be JSON"),
        ('{"type": "inspect", "name": "\ud800"}', "bad_json", "must be JSON"),
        (encode("city", padding="é" * 2100), "too_large", "4096 bytes"),
        ('{"type": ["do"]}', "unknown_type", "one of hello"),
        (encode("hello"), "bad_field", "hello needs protocol"),
        (encode("hello", protocol=2, mode="new"), "bad_version", "protocol 1, not 2"),
        (encode("hello", protocol=True), "bad_field", "whole number"),
        (encode("hello", protocol=1, mode=["thin"]), "bad_field", "one of thin"),
        (encode("view", radius_m=301), "bad_field", "radius_m must be a number from 10 to 300"),
        (encode("view", centre=[3e7, 0]), "bad_field", "centre must be"),
        (encode("view", overlays=["a"] * 65), "bad_field", "at most 64"),
        (encode("pause", paused=1), "bad_field", "true or false"),
        (encode("inspect", name="a" * 201), "bad_field", "1 to 200"),
        (encode("inspect", name="\x1b[2J"), "bad_field", "control characters"),
        (encode("do", command="a", arguments={"a": [[[[1]]]]}), "bad_field", "4 deep"),
        (encode("do", command="a", arguments={"a": [1e300]}), "bad_field", "a number from"),
        (encode("city", id=-1), "bad_field", "id must be"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_cannot_be_read_is_refused_with_a_code_and_a_cause(text, code, says):
    with pytest.raises(ProtocolError, match=says) as caught:
        parse(text)
    assert caught.value.code == code


def test_a_refusal_carries_the_id_of_its_message():
    with pytest.raises(ProtocolError) as caught:
        parse(encode("pause", id=9))
    assert caught.value.id == 9


@cheaply
@given(JSON)
def test_any_value_in_any_field_is_read_as_it_was_sent_or_refused(value):
    for type, fields in FULL.items():
        for name in ("id", *fields):
            try:
                message = parse(json.dumps({"type": type, **fields, name: value}))
            except ProtocolError as error:
                code, said = error.code, error.message
                assert code in ("bad_json", "bad_field", "bad_version")
                assert len(said) < 120
            else:
                assert value is None or as_sent(message)[name] == value


@cheaply
@given(st.sampled_from(list(FULL)), st.integers(0, 160), st.integers(0, 3), st.text(max_size=3))
def test_a_damaged_message_is_refused_or_reads_as_a_sound_one(type, start, lost, inserted):
    text = encode(type, **FULL[type])
    start %= len(text)
    try:
        message = parse(text[:start] + inserted + text[start + lost :])
    except ProtocolError:
        return
    assert parse(encode(type, **attrs.asdict(message))) == message


def between(low, high):
    return st.floats(low, high, allow_subnormal=False)


ROWS = st.tuples(
    *(st.integers(0, 65535), between(-310, 310), between(-310, 310)),
    *(between(0, 360), between(0, 51), st.integers(-128, 127), st.integers(0, 255)),
    *(st.integers(0, 3), st.integers(0, 3), st.integers(0, 15)),
)


@cheaply
@given(between(-1e6, 1e6), between(-1e6, 1e6), st.booleans(), st.lists(ROWS, max_size=3))
def test_poses_come_back_to_within_half_a_step(x, y, faded, offsets):
    rows = np.array(offsets, POSE)
    rows["x"] += x
    rows["y"] += y
    data = encode_poses(Poses(2**32 - 1, x, y, 359.9999, 360.0, faded, rows), rows["slot"])
    read = decode_poses(data)
    assert len(data) == 20 + 12 * len(rows)
    assert (read.frame, read.faded) == (2**32 - 1, faded)
    assert (read.x, read.y, read.facing, read.fov) == pytest.approx((x, y, 0, 360), abs=0.006)
    for column in POSE.names:
        off = read.rows[column] - rows[column]
        off = (off + 180) % 360 - 180 if column == "heading" else off
        assert np.all(np.abs(off) <= (0.1001 if column == "speed" else 0.00501))


@cheaply
@given(st.binary(max_size=50), st.integers(0, 2))
def test_any_bytes_are_whole_poses_or_refused(tail, count):
    data = bytes([1, 0, count, 0]) + tail
    with contextlib.suppress(ProtocolError):
        assert len(decode_poses(data).rows) == count == (len(data) - 20) / 12
    with pytest.raises(ProtocolError):
        decode_poses(b"\x02" + data[1:])


def test_the_protocol_loads_nothing_of_the_simulation(run_python):
    script = "import sys, vw.live.protocol; print({'numba', 'vw_runtime'} & set(sys.modules))"
    assert run_python(script) == "set()"
