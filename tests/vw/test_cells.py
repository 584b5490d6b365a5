import pytest

from vw.export.cells import cell

pytestmark = pytest.mark.rule("J3")


def test_text_that_a_spreadsheet_would_run_or_convert_gains_an_apostrophe():
    formulas = ["=1+1", " @x", "-ann", "+44", "\tx", "#N/A"]
    numbers = ["007", "1e3", "1.5E-3", "(5)", "$5", "50%", "1,000", "1 1/2", "12345678901234567890"]
    dates = ["1-2", "3/4", "12:30", "9 am", "May 5", "SEPT2", "1-mar", "2026-06-12T18:30"]
    for text in [*formulas, *numbers, *dates, "TRUE", "false", "'quoted"]:
        assert cell(text) == f"'{text}"


def test_other_text_and_numbers_are_left_alone():
    for value in ["ann", "", "may", "bus-137", "e3", "12 High Street", "3f2a9c", "1: ok", -2.5, 7]:
        assert cell(value) == value
    assert (cell(True), cell([1, 2]), cell(None)) == ("true", "[1,2]", None)
