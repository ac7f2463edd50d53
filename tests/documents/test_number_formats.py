"""Numbers as a spreadsheet shows them."""

import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.documents.tables.number_formats import formatter, with_all_digits
from ripieno.documents.tables.values import as_text

ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("code", "stored", "shown", "exact"),
    [
        ("[$$-409]#,##0.00", "1200", "$1,200.00", None),
        ("$#,##0.00", "-1234.5", "-$1,234.50", None),
        (r"#,##0.00\ [$€-407]", "2.675", "2.68 €", "2.675 €"),
        (ACCOUNTING, "-1234.5", "$(1,234.50)", None),
        (ACCOUNTING, "0", "$-", None),
        ("0.0%", "0.075", "7.5%", None),
        ("0%", "0.075", "8%", "7.5%"),
        ('0"%"', "12", "12%", None),
        ("00000", "2134", "02134", None),
        (r"00000\-0000", "21341000", "02134-1000", None),
        (r"[<=9999999]###-####;\(###\)\ ###-####", "5551234567", "(555) 123-4567", None),
        ('0.0,,"M"', "1234567", "1.2M", "1234567"),
        ('[>=1000]0.0,"K";0', "-5", "-5", None),
        ('General" kg"', "0.25", "0.25 kg", None),
        ('"INV-"0000', "17", "INV-0017", None),
        ("0.0#", "2", "2.0", None),
        ("0.00", "-0.004", "0.00", "-0.004"),
        ("0.0;[Red]0.0", "-3", "-3.0", None),
        ('0" CR";0" DR"', "-3", "3 DR", None),
        (";;;", "5", "5", None),
        ("0.00E+00", "1234", "1234", None),
        ("# ?/?", "0.5", "0.5", None),
    ],
)
def test_a_number_is_shown_and_its_digits_can_be_put_back(code, stored, shown, exact):
    assert formatter(code)(stored) == shown
    assert with_all_digits(shown, stored) == (exact or shown)


@given(st.text('0#?.,;%"\\[]$<=-_*Ee+/@( ', max_size=12), st.floats(allow_nan=False, allow_infinity=False))
def test_any_format_shows_something(code, number):
    stored = as_text(number)
    assert with_all_digits((formatter(code) or str)(stored), stored)


@given(st.sampled_from(["$#,##0.00", "0", "00000", "0.0%", "#,##0,"]), st.decimals(0, 10**8, places=5))
def test_no_digit_is_lost(code, number):
    stored = as_text(float(number))
    exact = with_all_digits(formatter(code)(stored), stored)
    scale = 100 if "%" in exact else Decimal("0.001") if code.endswith(",") and exact != stored else 1
    assert Decimal(re.sub("[$,%]", "", exact)) == number * scale
