import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.documents.symbol_tables import SHOWN
from ripieno.documents.symbols import from_symbol_font


@pytest.mark.parametrize(
    ("font", "codes", "shown"),
    [
        ("Symbol", "\xa3 5 m", "≤ 5 µ"),
        ("Symbol", "\uf0b3\uf061\uf057\uf0b1", "≥αΩ±"),
        ("Symbol", "≤ α€", "≤ α€"),
        ("ABCDEF+SymbolMT", "m", "µ"),
        ("Symbol,Bold", "m", "µ"),
        ("Wingdings", "\xa8o\xfe\xfdx\xfc\xfb", "☐☐☑☒☒✓✗"),
        ("Wingdings-Regular", "Ÿ\uf09f", "••"),
        ("Wingdings 2", "\xa3RTPO", "☐☑☒✓✗"),
        ("Wingdings3", "p", "▲"),
        ("Webdings", "a", "✔"),
        ("ZapfDingbats", "48", "✔✘"),
        ("ITC Zapf Dingbats", "4", "✔"),
    ],
)
def test_a_symbol_font_gives_what_it_shows(font, codes, shown):
    assert from_symbol_font(codes, font) == shown


@pytest.mark.parametrize("font", ["", "Arial", "Segoe UI Symbol", "Symbola", "Apple Symbols", "OpenSymbol"])
def test_an_ordinary_font_changes_nothing(font):
    assert from_symbol_font("5 mg \uf06d", font) == "5 mg \uf06d"


@given(st.sampled_from(sorted(SHOWN)), st.text())
def test_every_character_keeps_its_place(font, text):
    assert len(SHOWN[font]) == 224
    assert len(from_symbol_font(text, font)) == len(text)
