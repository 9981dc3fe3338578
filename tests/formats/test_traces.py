"""The reader of traces, and its schema."""

import codecs
import gzip
import io
import json
import math
import re

import jsonschema
import pytest

import sools
from sools.formats import reader
from sools.formats.trace import Header, Round
from sools.oracle import check_trace
from sools.oracle.schema import json_schema
from sools.oracle.verdict import Undecided
from tests.oracle.traces import DATA, header, judged, played, stored, without

LEGAL = (DATA / "traces/legal/high-ties.jsonl").read_bytes()
ILLEGAL = (DATA / "traces/illegal/log2.jsonl").read_bytes()
HEADER = LEGAL.splitlines(keepends=True)[0]
EXTRA = [math.inf, math.nan, -math.inf, 10**400, "\ud800\0", {"format": "sools-trace", "Width": 1}]


def report(file):
    verdict = check_trace(file)
    return verdict.reach, verdict.violation and verdict.violation.as_json()


@pytest.mark.parametrize("data", [LEGAL, ILLEGAL], ids=["legal", "illegal"])
@pytest.mark.parametrize(
    "save",
    [
        *(
            lambda data, name=name: data.decode().replace("\n", "\r\n").encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32")
        ),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b"\n" + codecs.BOM_UTF8),  # files joined together
        lambda data: b"\n" + data.replace(b"\n", b" \n\t\n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b'"context"', b'"features": {"age": 7}, "context"'),
        lambda data: re.sub(rb"(?<=[ \[])(\d)(?=[,\]}])", rb"\1.0", data),
        lambda data: data.replace(b'"eliminated": []', b'"eliminated": null'),
        lambda data: data.replace(b"{", '{"note": "café", '.encode("cp1252")),
        lambda data: data.replace(b"{", '{"note": "\u2028\x85", '.encode()),
        lambda data: data.replace(b"{", b'{"mine": %s, ' % json.dumps(EXTRA).encode()),
    ],
)
def test_a_trace_reads_the_same_however_it_was_saved_or_opened(data, save, tmp_path):
    expected, path = report(io.BytesIO(data)), tmp_path / "trace"
    path.write_bytes(save(data))
    assert report(path) == expected
    for options in {"mode": "rb"}, {"mode": "rb", "buffering": 0}, {"encoding": "cp1252"}:
        with open(path, **options) as file:
            assert (report(file), file.closed) == (expected, False)


def test_a_trace_may_be_text_with_a_byte_order_mark_or_compressed_or_part_read(tmp_path):
    expected = report(io.BytesIO(LEGAL))
    assert report(io.StringIO("\ufeff" + LEGAL.decode())) == expected
    with gzip.open(io.BytesIO(gzip.compress(LEGAL)), "rt") as file:
        assert report(file) == expected
    (tmp_path / "log").write_bytes(b"a title\n" + LEGAL)
    for skip in (next, io.TextIOWrapper.readline):
        with open(tmp_path / "log") as file:
            skip(file)
            assert report(file) == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (HEADER, "line 1: the trace has a header but no rounds"),
        (LEGAL[:-9], "line 25: not valid JSON: it is cut off"),
        (HEADER + b'{"info": "nan", "rew', "line 2: not valid JSON: it is cut off"),
        (HEADER + b'{"level": "info"}', 'lacks context.*The line: \'{"level": "info"}\''),
        (HEADER + b"{'context': 0}", "line 2: not valid JSON: .* at column 2"),
        (LEGAL + LEGAL, "line 26: a second header"),
        (LEGAL[len(HEADER) :], "line 1: Object missing required field `format`"),
        (LEGAL.replace(b'n": 1,', b'n": 2,'), "line 1: unknown version 2"),
        (LEGAL.replace(b"known-variance", b"\\u001b"), r"line 1: unknown algorithm '\\x1b'"),
        (LEGAL.replace(b', "variance": 0', b""), "line 1: known-variance needs a variance"),
        (LEGAL.replace(b"[[1], [0], [0.5]]", b"[[1]]"), "line 1: the table of values is ragged"),
        (LEGAL.replace(b'"bound"', b'"truth": 2, "bound"'), "line 1: truth 2 is too large"),
        (LEGAL.replace(b'"values"', b'"table"'), 'needs "values" or "weights"'),
        (LEGAL.replace(b'"variance": 0', b'"variance": Infinity'), "finite.* at `..variance`"),
        (LEGAL.replace(b'"delta": 0.5', b'"delta": null'), "got `null` - at `..delta`"),
        (LEGAL.replace(b"[[1], [0]", b"[[NaN], [0]"), r"finite.* at `..values\[1\]\[0\]\[0\]`"),
        (HEADER + b"\n[1]", "line 3: not a JSON object"),
        (HEADER + b'{"x": ' + b"[" * 10**5, "line 2: not valid JSON: it is nested too deeply"),
        *[
            (HEADER + b'{"context": 0, "action": 0, "reward": 0, %s}' % key, f"line 2: .*{cause}")
            for key, cause in [
                (b'"reward": NaN', "numbers must be finite, not NaN"),
                (b'"reward": -inf', "numbers must be finite, not NaN"),
                (b'"width": 1e999', "numbers must be finite.* at `..width`"),
                (b'"width": ' + b"9" * 5000, "too many digits"),
                (b'"reward": null', "the round lacks reward"),
                (b'"reward": "0"', "got `str` - at `..reward`"),
                (b'"reward": 9', "reward 9.0 to the nearest function is 8.0"),
                (b'"context": -1', "context -1 is negative"),
                (b'"action": 0.5', "action must be an integer"),
                (b'"choice": 1', "choice 1 is too large"),
                (b'"eliminated": [2]', "eliminated function 2 is too large"),
                (b'"eliminated": [0, 0]', "may be a mask"),
                (b'"eliminated": [false, true]', "got `bool`"),
                (b'"available": []', "available is empty"),
                (b'"lazy": 1', "got `int` - at `..lazy`"),
            ]
        ],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_trace_is_refused_with_the_line_and_the_cause(data, message):
    with pytest.raises(ValueError, match=message) as error:
        check_trace(io.BytesIO(data))
    assert len(str(error.value)) < 500


@pytest.mark.parametrize("spell", [str.title, str.upper])
def test_no_key_of_ours_is_ignored_for_its_letter_case(spell):
    for place, kind in enumerate([Header, Round]):
        for key in kind.__struct_fields__:
            lines = [header([[[0]]]), played(0)]
            lines[place][spell(key)] = 1
            with pytest.raises(ValueError, match=f'write "{key}" for "{spell(key)}"'):
                judged(lines)


def test_the_limits_are_enforced(monkeypatch):
    huge = HEADER.replace(b"[[[0.5]", b"[[[" + b"0," * 12_100_000 + b"!]")  # so it is not parsed
    with pytest.raises(ValueError, match="line 1: the table is past the limit of 12,000,000"):
        check_trace(io.BytesIO(huge))
    monkeypatch.setattr(reader, "MOST_VALUES", 5)
    with pytest.raises(ValueError, match="a table of 6 values is past the limit of 5"):
        check_trace(io.BytesIO(LEGAL))
    long = reader.Reader(io.BytesIO(HEADER + b"x" * 10_000), longest=500)
    with pytest.raises(ValueError, match="line 2: it is past the limit of 500 char"), long:
        list(long)


SCHEMA = jsonschema.Draft202012Validator(json_schema())
ANY = [None, True, False, -1, 0, 0.0, 0.5, 1, 1.0, "", "0", "ols", "sools-trace", {}]
ANY += [[], [0], [0.0], [0, 0], [-1], [0.5], [True], [None], [[]], [[[]]], [["0"]]]


def test_the_published_schema_is_current_and_admits_stored_traces():
    published = json.loads((DATA.parents[1] / "docs/trace.schema.json").read_text())
    assert published == json_schema(), "run: python -m sools.oracle.schema"
    SCHEMA.check_schema(published)
    for line in stored("legal/empty-set.jsonl"):
        SCHEMA.validate(line)


def is_usable(lines, **options):
    try:
        judged(lines, **options)
    except ValueError as error:
        return isinstance(error, Undecided)
    return True


def changed(line, keys):
    for key in keys:
        yield from without(key, [line])
        yield line | {key.title(): 0}
        yield from (line | {key: value} for value in ANY)


# Large enough for every index in `ANY`, since a schema cannot compare one line with another.
TABLE = header([[[0, 0], [0, 0]], [[0, 0], [0, 0]]])
LINEAR = without("values", [TABLE | {"weights": [[0], [0]]}])[0]
PLAYED = {"context": 0, "action": 0, "reward": 0, "features": [[0], [0]]}


@pytest.mark.parametrize(
    "first", [TABLE, LINEAR, TABLE | {"algorithm": "paper-unknown-variance"}], ids=range(3)
)
def test_the_schema_and_the_reader_accept_the_same_headers(first):
    lines = list(changed(first, [*Header.__struct_fields__, "mine"]))
    valid = [line for line in lines if SCHEMA.is_valid(line)]
    assert valid == [line for line in lines if is_usable([line, PLAYED])]
    assert 50 < len(valid) < len(lines) / 2


@pytest.mark.parametrize(
    "line", [PLAYED, *without("context", [PLAYED]), {"eliminated": []}, {"choice": None}], ids=str
)
def test_the_schema_accepts_a_round_if_the_reader_does_in_some_trace(line):
    class Hasty(sools.KnownVariance):
        def rejected(self):
            return [0, 1]

    def usable_somewhere(line):
        return any(
            is_usable([first, line]) or is_usable([first, {"choice": None}, line], reference=Hasty)
            for first in (TABLE, LINEAR)
        )

    lines = list(changed(line, [*Round.__struct_fields__, "mine"]))
    valid = [line for line in lines if SCHEMA.is_valid(line)]
    assert [line for line in lines if SCHEMA.is_valid(line) != usable_somewhere(line)] == []
    assert 50 < len(valid) < len(lines) / 2


@pytest.mark.parametrize("first", [TABLE, LINEAR])
def test_the_key_of_the_other_kind_of_class_may_be_null(first):
    line = {"values": None, "weights": None} | first
    assert SCHEMA.is_valid(line) and is_usable([line, PLAYED])


@pytest.mark.parametrize("key", ["weights", "constant"])
@pytest.mark.parametrize("value", ["mine", -1, [[0.5], [1]]])
def test_a_key_that_has_no_meaning_beside_the_others_is_the_users_own(key, value):
    assert is_usable([TABLE | {key: value}, PLAYED])
