"""A cost is read from a program's output exactly, or not at all."""

import json
import math
import re
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lualike.cli.tuning.costline import Unreadable, read_line, read_match
from lualike.cli.tuning.measurements import read_object
from lualike.cli.tuning.output import LONGEST_LINE, Output
from lualike.run.readings import measures_in


def reading(chunks, pattern=None):
    output = Output(pattern and re.compile(pattern))
    for chunk in chunks:
        output.feed(chunk)
    output.close()
    return read_match(output.pattern, output.matched) if pattern else read_line(output.last)


def read(chunks, pattern=None):
    return reading(chunks, pattern).cost


def cost(text, pattern=None):
    return read([text.encode()], pattern)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("loss=2.5e-3", 0.0025), ("f1: 0.93", 0.93), ("12.5ms", 12.5), ("took 3 s.", 3), ("93%", 93),
        ("\x1b[1;32m0.5\x1b[0m", 0.5), ("\x1b[31m7\x1b(B\x1b[m", 7), ("\x1b]0;step 9\a4", 4),
        ("1\r\n2\r\n\r\n", 2), ("10%\r20%\r0.3\n", 0.3), ("5\n  \n\x1b[0m\n", 5), ("  -.5  ", -0.5),
        ("−0.5", -0.5), ("+1E+3", 1000), ("loss 0.25.", 0.25), ("[INFO] best top5 loss = 0.5", 0.5),
        ("layer2.loss -3", -3), ("cost $5.20", 5.2), ("4096 out.bin", 4096), ("info 2", 2),
        ("-Infinity", -math.inf), ("\ufeff8", 8), ("3eV", 3), ("94.1 Mbits/sec", 94.1),
    ],
)  # fmt: skip
def test_a_number_is_read_after_one_word_or_a_label_and_before_a_unit(text, expected):
    assert cost(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "done", "loss 0.25 at epoch 10", "0,25", "1,234.5", "1 234", "1_000", "1.2.3", "12:30", "1/2",
        "1.5D+03", "1.5D03", "0x1F", "0xFF", "loss-5", "–5", "-$5", "loss nan at epoch 10",
        "10²", "loss0.5 at 3", "1m30s", "1'000", "2+3j", "1.#INF",
        "-€500", "- 0.5", "Saved checkpoint at epoch 16", "loss: - 0.5", "(500)", "500-", "500 -", "<0.001",
        "info", "nan 5", "5 nan", "1m 30s", "elapsed 0:01.5", "epoch 3 loss: 0.5", "3 ±0.1", "1,5 kg",
    ],
)  # fmt: skip
def test_anything_else_is_refused_with_the_line_and_the_remedy(text):
    with pytest.raises(Unreadable, match=re.escape(repr(text)) + ".*--match"):
        cost(f"1\n{text}\n")


NUMBERS = st.one_of(st.floats(allow_nan=False), st.integers(-(10**15), 10**15))
FORMATS = st.sampled_from(["{}", "{:+}", "{:.3f}", "{:E}", "{:12g}"])
BEFORE = st.sampled_from(["", "loss ", "loss=", "f1: ", "mean test error = ", "  ", "耗时 "])
AFTER = st.sampled_from(["", " s", " KBytes", "%", " €", " furlongs/fortnight", " \r"])
PIECES = st.sampled_from([*"0123456789.,-+ eE:=−€(x_'", "nan", "inf", "loss", "ms", "\t", "²", "٣"])


@given(NUMBERS, FORMATS, BEFORE, AFTER)
def test_any_printed_number_comes_back_with_the_same_text_around_it(number, form, before, after):
    text = form.format(number)
    found = read_line(before + text + after)
    assert (found.cost, found.around) == (float(text), read_line(f"{before}1{after}").around)


@settings(max_examples=600)
@given(st.one_of(st.text(st.characters()), st.lists(PIECES, max_size=7).map("".join)))
def test_any_line_gives_a_refusal_or_its_only_number_with_its_sign(line):
    try:
        value = read_line(line).cost
    except Unreadable as refusal:
        assert "--match" in str(refusal) or not line
        return
    # An independent reading: every longest stretch that Python takes for a number, outside a name.
    text, numbers = (
        re.sub(r"(?<![\w.])(?!(?i:inf|infinity|nan)\b)[^\W\d][\w.@/-]*", " ", line.replace("−", "-")),
        [],
    )
    while text:
        end = next((n for n in range(len(text), 0, -1) if is_number(text[:n])), 0)
        numbers += [float(text[:end])] if end else []
        text = re.sub(r"^[^\W\d]\S*", "", text[end:]) if end else text[1:]
    assert list(map(repr, numbers)) == [repr(value)]


def is_number(text):
    try:
        return float(text) is not None and text == text.strip() and text.isascii() and "_" not in text
    except ValueError:
        return False


@given(st.binary(), st.sampled_from([None, "(.*)", r"(\d*)", r"(a)?.", r"([0-9.]+)"]))
def test_no_output_at_all_gives_a_traceback(data, pattern):
    with suppress(Unreadable):
        assert isinstance(read([data, b"0"], pattern), float)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=6,
)


@given(NUMBERS, JSON, st.integers(1, 60))
def test_any_json_object_gives_measurements_that_a_search_takes_and_a_cut_one_is_refused(loss, other, cut):
    line = json.dumps({"other": other, "loss": loss})
    assert measures_in(read_object(line))["loss"] == loss
    with pytest.raises(Unreadable, match="JSON"):
        read_object("{" + line[1:-cut])


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ("-0.5", r"([\d.]+)"),
        ("loss 1e-05", r"loss ([\d.]+)"),
        ("loss 1.5", r"loss (\d+)"),
        ("12", r".*(\d)"),
        ("1.25", r"(\d+)$"),
    ],
)
def test_a_pattern_that_cuts_a_number_is_refused(line, pattern):
    with pytest.raises(Unreadable, match="only a part"):
        cost(line, pattern)


@pytest.mark.parametrize(
    ("line", "pattern"),
    [("run-7 ok", r"run-(\d+)"), ("7,3", r"^(\d+),"), ("1..7", r"(\d+)$"), ("no.7", r"(\d+)")],
)
def test_a_pattern_may_take_a_number_from_beside_punctuation(line, pattern):
    assert cost(line, pattern) == 7


def test_a_pattern_that_goes_past_its_group_says_how_much_of_the_next_word_is_a_unit():
    def alike(pattern, *lines):
        return len({reading([line.encode()], pattern).around for line in lines}) == 1

    assert not alike(r"([\d.]+)", "900ms", "1.2s") and not alike(r"(\S+) \w+/s", "900 KB/s", "1.2 MB/s")
    assert alike(r"(\d+) error", "1 error", "2 errors") and alike(r"loss (\S+) ?", "loss 1 best", "loss 2")


@given(st.lists(st.integers(0, 40)), st.sampled_from([None, r"é (\S+)"]))
def test_it_does_not_matter_where_the_pipe_splits_the_output(cuts, pattern):
    data = "é 1\r\nnoise\n\x1b[1mé 2.5\x1b[0m\r\n \n".encode()
    assert read([data[a:b] for a, b in pairwise([0, *sorted(cuts), len(data)])], pattern) == 2.5


def test_match_takes_its_last_occurrence():
    assert cost("loss 3\nloss 2 then loss 1 ok\nbye 9", r"loss (\S+)") == 1


def test_match_makes_no_guess_either():
    with pytest.raises(Unreadable, match="'0,25' from 'loss 0,25'"):
        cost("loss 0,25", r"loss (\S+)")


def test_a_line_that_lost_its_beginning_is_not_read():
    with pytest.raises(Unreadable):
        read([b"1", b" " * LONGEST_LINE, b"2"])
