# ruff: noqa: F401, F811
"""A sheet is read as spreadsheets save it, or the cause is named. Text comes back as it was."""

import csv
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from test_cli import in_a_new_folder

from lualike import REAL, SYM
from lualike.cli import sheets
from lualike.cli.laboratory import entries
from lualike.cli.study import Study

in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def study_of(choices=("a", "b")):
    columns = {"flow_rate": REAL(0, 5000), "salt": SYM(list(choices))}
    return Study(columns, columns, {})


def read(text, decimal=None, choices=("a", "b")):
    if text is not None:
        Path("a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    found, _ = entries.read("a.csv", sheets.load("a.csv"), study_of(choices), decimal)
    return [(entry.trial, *entry.values.values(), *entry.results) for entry in found if entry.done]


@pytest.mark.parametrize(
    "text",
    [
        "trial,flow_rate,salt,result\n0,1234.5,a,-0.25\n1,2,b,\n2,3,b,1500\n",
        "\ufefftrial;flow_rate;salt;result\r\n0;1234,5;a;-0,25\r\n;;;\r\n\r\n2;3;b;1,50E+03\r\n",
        "sep=;\nWeek 1;;\n\nRESULT; Salt ;Who;Flow Rate;Trial\n−0,25; A;me;1.234,5;0\n1 500;b ;;3,0;2,00",
        'trial\tflow_rate\tsalt\tresult\t\r0\t"1,234.5"\ta\t-.25\t\r2\t3\tb\t1\'500\t\r',
        'trial,flow_rate,salt,result,note\n0,"1234,5",a,"-0,25","x;y\nz"\n2,3,b,+1500\n',
        "trial,flow_rate,salt,result\n0,1234.5,a,-0.25\ntrial,flow_rate,salt,result\n2,3,b,1500\n",
        "trial,flow_rate,salt,result\n０,１２３４．５,ａ,－０．２５\n2,3,b,1\u202f500\n",
        "trial,flow_rate,salt,result,note\n0,1234.5,a,-0.25,20 °C\n2,3,b,1500,\n".encode("cp1252"),
    ],
)
def test_every_way_of_saving_a_sheet_reads_the_same(text):
    assert read(text) == [(0, 1234.5, "a", -0.25), (2, 3, "b", 1500)]


@pytest.mark.parametrize(
    ("delimiter", "flow", "cells", "expected"),
    [
        (",", "1", ["1.234"], 1.234), (";", "0,5", ["1,234"], 1.234), (";", "1", ["1.234", "0.5"], 1.234),
        (";", "1", ["1.234", "2.500,5"], 1234), (",", "1", ['"1,234"', '"1,000,000"'], 1234),
        (";", "1", ["1,234"], None), (";", "1", ["1.234"], None), (";", "0.5", ["1.234"], None),
        (";", "0.5", ["1,234"], None), (",", "0.5", ['"1,234"', "0.5"], None),
        (";", "1", ["1.234", "0,5"], None),
        (",", '"0,5"', ["1.234"], None), ("\t", "1", ["1,234"], None),
    ],
)  # fmt: skip
def test_a_number_that_reads_two_ways_needs_evidence_or_the_option(delimiter, flow, cells, expected):
    table = [["flow_rate", "salt", "result"], *([flow, "a", cell] for cell in cells)]
    text = "\n".join(map(delimiter.join, table))
    if expected:
        assert read(text)[0][-1] == expected
        return
    with pytest.raises(ValueError, match=r"line 2: result is '1.234', which could be .*--decimal"):
        read(text)
    assert {read(text, decimal)[0][-1] for decimal in ("point", "comma")} == {1.234, 1234}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("trial,flow_rate,salt,yield\n0,1,a,2", "no column headed result"),
        ("trial,flow (ml),Salz,result\n0,1,a,2", "no column headed flow_rate"),
        ("trial,flow_rate,salt,result,Result\n0,1,a,2,3", "two columns"),
        ("flow_rate,salt,result,note\n1,a,2,5,\n1,a,2,", "more cells"),
        ("trial,flow_rate,salt,result\n0,1,a,2".encode("utf-16"), "UTF-8"),
        (b"PK\x03\x04\x14\0", "saved as CSV"),
        ("", "no row of headings"),
    ],
)
def test_a_sheet_that_cannot_be_read_is_refused_with_the_cause(text, said):
    with pytest.raises(ValueError, match=said):
        read(text)


@pytest.mark.parametrize(
    "text",
    ["=1+1", "-O2", "@A1", " =1", "007", "1.10", "1e5", "1-2", "3/4", "12:30", "TRUE", "SEPT2", "50%", "'a"],
)
def test_text_that_a_spreadsheet_would_change_is_written_after_an_apostrophe(text):
    assert sheets.cell_of(text, None) == f"'{text}"


def test_other_text_is_written_as_it_is():
    plain = ["rbf", "10mM", "16", "0.5", "-3", "bt4", "may"]
    assert [sheets.cell_of(text, None) for text in plain] == plain


@in_one_folder
@given(
    st.lists(st.text(" ='-+,;.\t\n\"01aAé", max_size=4), min_size=1, max_size=4, unique=True),
    st.floats(0, 5000),
    st.sampled_from(["point", "comma"]),
)
def test_whatever_is_written_comes_back_as_it_was(choices, number, decimal):
    table = [(trial, number, choice, -number) for trial, choice in enumerate(choices)]
    sheets.write("a.csv", [entries.headings_of(study_of()).all(), *table], decimal)
    assert read(None, decimal, choices) == table


def test_a_choice_that_became_a_number_is_taken_only_if_no_other_fits():
    assert read("flow_rate;salt;result\n1;7;2\n1;0,5;2", choices=["007", "0.50"]) == [
        (None, 1, "007", 2),
        (None, 1, "0.50", 2),
    ]
    with pytest.raises(ValueError, match="not clearly one of"):
        read("flow_rate,salt,result\n1,7,2", choices=["007", "07"])


@in_one_folder
@given(st.text("01a.,;\t\n\r\"' -e\0", max_size=30))
def test_any_rows_give_entries_or_a_refusal_that_names_the_file(body):
    try:
        assert all(salt in "ab" for _, _, salt, _ in read("trial,flow_rate,salt,result\n" + body))
    except ValueError as refusal:
        assert str(refusal).startswith("a.csv")
