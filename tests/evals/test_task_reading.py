"""The readers of numbers, options, rhymes and users' own answers."""

from calendar import month_abbr, month_name
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.answers.values.equality import SAME, compare
from ripieno.evals.scoring.matching import matches
from ripieno.evals.scoring.numbers import number_alone, stated_number
from ripieno.evals.scoring.options import label, read_option, with_options
from ripieno.evals.scoring.rhymes import rhyme, syllables

NUMBER_LIKE = st.text("0123456789৭.,-−/e= $万{}\\frac%ao", max_size=30)
SHAPES = with_options("Which?", ["circle", "line", "kite", "right triangle", "triangle"])


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("24.0", 24),
        ("**-24**", -24),
        ("-$5", -5),
        ("34,5", Fraction(69, 2)),
        ("1.250", Fraction(5, 4)),
        ("1,250", 1250),
        ("0,125", Fraction(1, 8)),
        ("1.234.567,5", Fraction(2469135, 2)),
        ("7\u202f425,00 $", 7425),
        ("1,14,200", 114200),
        ("10{,}000", 10000),
        ("27万6000ドル", 276000),
        ("๗๐ บาท", 70),
        ("１８", 18),
        (".5", Fraction(1, 2)),
        ("\\frac{1}{4}", Fraction(1, 4)),
        ("It is $\\frac17$.", Fraction(1, 7)),
        ("\\frac1{12}", Fraction(1, 12)),
        ("5½ hours", Fraction(11, 2)),
        ("18 m²", 18),
        ("10²", None),
        ("1.250E+03", 1250),
        ("1e+16", 10**16),
        ("9 * 2 = 18", 18),
        ("18 (that is, $18.00)", 18),
        ("17, 18, 19", None),
        ("17,18,19", None),
        ("18 eggs or 19 eggs", None),
        ("18-20", None),
        ("1/0", None),
        ("none", None),
        ("9" * 5000, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_number_is_read_by_value(answer, value):
    assert stated_number(answer) == value


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("In 15 minutes, 40 cars passed.", 40),
        ("5 cars passed in the first 15 minutes.", 5),
        ("15 or 40", None),
        ("between 15 and 40", None),
        ("There were 40 cars, perhaps 41.", None),
    ],
)
def test_a_sentence_may_repeat_the_questions_numbers_but_not_hedge(answer, value):
    assert stated_number(answer, "5 lanes were shut for 15 minutes. How many cars passed?") == value


@given(
    st.integers(-(10**15), 10**15),
    st.sampled_from(["", ",", ".", " ", "\u00a0"]),
    st.sampled_from([0x30, 0x9E6, 0xC66]),
)
def test_an_integer_survives_any_grouping_and_script(number, separator, zero):
    written = f"{number:,}".replace(",", separator).translate(
        {0x30 + digit: zero + digit for digit in range(10)}
    )
    assert stated_number(f"It costs {written} euros.", point_groups=True) == number


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_is_read_as_python_prints_it(number):
    assert float(number_alone(repr(number))) == number


@given(NUMBER_LIKE | st.text())
def test_any_text_gives_a_number_or_none(text):
    assert isinstance(stated_number(text, text), Fraction | None)


@pytest.mark.parametrize(
    ("answer", "letter"),
    [
        *[
            (answer, "B")
            for answer in ["B", "b", "(B)", "**B.** line", "B: it is straight", "\\text{B}", "A line"]
        ],
        *[(answer, "B") for answer in ["Line.", "The answer is B.", "line (option B)", "It is (B), a line"]],
        ("a right triangle", "D"),
        ("triangle", "E"),
        *[(answer, None) for answer in ["(A) or (B)", "circle or line", "(B) kite", "(Z)", "outline", ""]],
    ],
)
def test_an_option_is_named_by_letter_or_text(answer, letter):
    assert read_option(answer, SHAPES) == letter


def test_options_may_differ_only_in_case_or_hold_letters_in_brackets():
    assert read_option("tt", with_options("Genotype?", ["TT", "Tt", "tt"])) == "C"
    assert read_option("(B) (A)-isomer", with_options("Product?", ["(B)-isomer", "(A)-isomer"])) == "B"
    assert read_option("4.5", with_options("Length?", ["4", "5"])) is None


@given(
    st.lists(
        st.text("mnop 12", min_size=1).map(lambda text: f"x{text}x"),
        min_size=2,
        max_size=26,
        unique_by=lambda text: tuple(text.split()),
    )
)
def test_every_option_is_found_by_its_label_its_text_or_both(options):
    question = with_options("Which?", options)
    for index, text in enumerate(options):
        answers = (label(index), text, f"{label(index)} {text}")
        assert {read_option(answer, question) for answer in answers} == {label(index)[1]}


@pytest.mark.parametrize(
    ("target", "answer"),
    [
        ("New York", " new  york."),
        ("1,250", "1250.0"),
        ("3,5", "3.5"),
        ("1/2", "0.5"),
        ("0.3", "0.30000000000000004"),
        ("$18", "18 dollars"),
        ("5 km", "5"),
        ("5", "5km"),
        ("50%", "0.5"),
        ("50 %", "50 percent"),
        ("a, b", "['a', 'b']"),
        ("1, 2", "[1.0, 2.0]"),
        ("x + 1", "$x+1$"),
        ("Yes", "True"),
        ("2,3,5", "[2, 3, 5]"),
        ("B", "(b)"),
        ("50%", r"50\%"),
        ("18", r"\$18"),
        ("Paris", r"\text{Paris}"),
        ("O'Brien", "O\u2019Brien"),
        ("5 KM", "5 km"),
        ("5 m", "5"),
        ("5", "5 months"),
        ("5", "5 apples"),
        ("35", "35%"),
        ("1.5", "1 1/2"),
        ("5 km", "5 kilometers"),
        ("5", "x = 5"),
        ("B", "B) Paris"),
        ("35%", "35 per cent"),
        ("2024-03-14", "14 March 2024"),
    ],
)
def test_an_own_answer_matches_in_another_spelling(target, answer):
    assert matches(target, answer)


@pytest.mark.parametrize(
    ("target", "answer"),
    [
        ("Paris", "not Paris"),
        ("45", "34.5"),
        ("5", "-5"),
        ("5", "5 million"),
        ("5", "5 or more"),
        ("2", "2x"),
        ("5 km", "5 m"),
        ("$5", "€5"),
        ("3 pm", "3 am"),
        ("02134", "2134"),
        ("10000000000000000001", "10000000000000000002"),
        ("a, b", "b, a"),
        ("Apollo 11", "11"),
        ("102", "10²"),
        ("5", "5M"),
        ("$1,250", "1,250 euros"),
        ("$5", "$5m"),
        ("3", "3 fifths"),
        ("5", "5 below zero"),
        ("5 mW", "5 MW"),
        ("$20 profit", "$20 loss"),
        ("$20 profit", "$20"),
        ("20", "20 loss"),
        ("0.5", "0.5%"),
        *[(f"14 {month}", "14") for month in (*month_name[1:], *month_abbr[1:])],
        ("20", "Loss: 20"),
        ("Yes", "Yes, unless it rains"),
        ("B) Paris", "B) Lyon"),
        ("53.97", "53.96761"),
    ],
)
def test_an_own_answer_must_match_whole(target, answer):
    assert not matches(target, answer)


@given(
    st.integers(1, 10**13),
    st.integers(0, 6),
    st.integers(0, 12),
    st.permutations([" g", " kg", " km", " miles", "%", " mW", " MW", " dollars", " euros", " hours"]),
)
def test_a_changed_digit_sign_or_unit_never_matches_or_agrees(digits, places, place, units):
    def written(number, unit=units[0]):
        return f"{Decimal(number).scaleb(-places):f}{unit}"

    for other in (written(digits + 10**place), written(-digits), written(digits, units[1])):
        assert not matches(written(digits), other) and compare(written(digits), other) is not SAME


@given(NUMBER_LIKE | st.text(), NUMBER_LIKE)
def test_any_text_matches_itself_and_matching_is_symmetric(text, other):
    assert matches(text, text)
    assert matches(text, other) == matches(other, text)


@pytest.mark.parametrize(
    "pair", ["day way", "love prove", "line time", "harmony free", "desire inspire", "door forevermore"]
)
def test_full_and_half_rhymes(pair):
    assert rhyme(*pair.split())


@pytest.mark.parametrize("pair", ["floor key", "day day", "calling gleaming", "night zzqx"])
def test_words_that_do_not_rhyme(pair):
    assert not rhyme(*pair.split())


def test_syllables():
    assert (syllables("harmony"), syllables("fire"), syllables("blorptastic")) == ({3}, {1, 2}, {2, 3})
