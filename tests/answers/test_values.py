from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ripieno.answers.values.equality import DIFFERENT, SAME, UNSURE, compare
from ripieno.answers.values.spelling import better_spelling

PIECES = [
    *"0123456789.,/-+*^%$()[]{}' xe",
    "\\frac",
    "\\sqrt",
    "sqrt",
    " km",
    "Yes",
    "²",
    "½",
    "=",
    "\n",
    ":",
]
ANSWERS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text()


def same_vote(first, second):
    return compare(first, second) is SAME


@pytest.mark.parametrize(
    "same",
    [
        ["1/2", "0.5", ".5", "$\\frac{1}{2}$", "\\boxed{0.5}", "½", "Fraction(1, 2)", "x = \\dfrac{1}{2}"],
        ["84605", "84,605", "84605.0", "**84605**", "84605.", "$84,605", "84 605"],
        ["84605", "The total is 84,605.", "≈ 84605"],
        ["35%", "35 %", "35\\%", "35.0%", "35 per cent", "0.35"],
        ["-3", "\N{MINUS SIGN}3"],
        ["0.3", str(0.1 + 0.2)],
        ["100", "99.99999999999999"],
        ["2.5", "2\\frac{1}{2}", "2\\frac12", "\\dfrac 5 2", "\\frac{10}4", "2 1/2", "2½", "5/2"],
        ["1500", "1.5 \\times 10^{3}", "1.5e3", "1.5 thousand"],
        ["5 km", "5 kilometers", "5\\text{ km}", "5km", "5"],
        ["60 km/h", "60 kilometres per hour"],
        ["$18", "18 dollars", "\\$18.00"],
        ["Yes", "True", "yes.", "Yes, 97 is prime."],
        ["(C) 14", "C", "(c)", "Option C", "C) 14"],
        ["(C) 14", "14"],
        ["2\\sqrt{3}", "2*sqrt(3)", "√12", "3.464", "3.4641016151377544"],
        ["\\dfrac{\\sqrt{2}}{2}", "1/sqrt(2)"],
        ["x^2 + 2x + 1", "(x + 1)**2"],
        ["2\\pi r", "2*pi*r"],
        ["March 5, 2024", "2024-03-05", "Tuesday, 5th March 2024", "2024-03-05 00:00:00"],
        ["3:45 PM", "15:45", "15:45:00"],
        ["Paris", "paris.", '"Paris"'],
        ["[1, 2]", "[1,2]", "(1, 2)", "1, 2", "\\left(1, 2\\right)", "{2, 1}", "[np.int64(1), np.int64(2)]"],
        ["['fig', 'pear']", "fig, pear", "1. Fig\n2. Pear", "- fig\n- pear"],
        ["['fig', 'pear']", "fig pear"],
        ["25.0%", "24.96"],
        ["three", "3"],
        ["0", "5.551115123125783e-17"],
        ["MÜLLER GMBH", "Müller GmbH"],
        ["2024/03/05", "2024-03-05", "2024.3.5", "5 Mar 2024"],
        ["25/03/2024", "03/25/2024", "2024-03-25"],
        ["2π", "2 pi", "6.283"],
        ["2x", "2*x"],
        ["$12.5", "$12.50"],
        ["USD 50", "50 dollars", "$50"],
        ["60 mph", "60 miles per hour"],
        ["100°C", "100 degrees Celsius"],
        ["x = 2 or x = 3", "2 and 3", "[2, 3]"],
        ["3/8 = 0.375", "0.375"],
        ["3:45 p.m.", "15:45"],
        ["The Pacific Ocean", "Pacific ocean"],
        ["1,200, 3,400", "[1200,3400]"],
    ],
    ids=lambda same: same[0],
)
def test_equal_answers(same):
    assert [(a, b) for a in same for b in same if not same_vote(a, b)] == []


@pytest.mark.parametrize(
    "pair",
    [("a loss of $20", "20"), ("square root of 2", "2"), ("up to 5", "5"), ("17 (remainder 2)", "17"),
     ("5 Mbps", "5 MBps"), ("2^3 * 45", "2^3 * 3^2 * 5"), ("2 or 3", "[2, 3]"),
     ("2\\frac{1}{2}", "10.5"), ("mW", "MW"), ("5 mW", "5 MW"), ("Mg", "mg"), ("3 g", "3 kg"),
     ("3000 g", "3 kg"), ("123456789012345.67", "123456789012345.89"), ("7", "6.67"), ("2", "1.5"),
     ("499.2", "500"), ("0.5", "0.54"), ("18.0", "18.04"), ("44.175", "44.176"), ("18 apples", "18 pears"),
     ("18", "not 18"), ("18", "18 or more"), ("5", "5 million"), ("$5", "€5"), ("$5", "5 cents"),
     ("$20 profit", "$20 loss"), ("2", "2x"), ("2", "2a"), ("5", "5!"), ("007", "7"), ("1,5", "15"),
     (str(10**30), str(10**30 + 1)), ("x = 5", "y = 5"), ("Bxc4", "bxc4"), ("CO", "Co"),
     ("Hello world", "hELLO wORLD"), ("abc", "cba"), ("(1, 2)", "(2, 1)"), ("['a b', 'c']", "['a', 'b c']"),
     ("if a:\n  b\n  c", "if a:\n  b\nc"), ("(C) 14", "(B) 14"), ("(10 - 4) * 4", "24"), ("4 * 6", "3 * 8"),
     ("12/10/2002", "6/5/2002"), ("2*3*4", "234"), ("Yes", "No"), ("Yes, no, yes", "Yes"),
     ("No one", "False"), ("\\binom{5}{2}", "52"), ("\\sqrt[3]{8}", "sqrt(8)"), ("2^\\frac{1}{2}", "1"),
     ("Monday, 5 March 2024", "2024-03-05"), ("3 pm", "3 am"), ("sqrt(x^2)", "x")],
    ids=lambda pair: pair[0],
)  # fmt: skip
def test_answers_that_are_never_taken_for_the_same(pair):
    assert not same_vote(*pair)


@pytest.mark.parametrize(
    "pair",
    [("5", "5 quadrillion"), ("5", "5 Millionen"), ("5000000", "5 Millionen"), ("5", "5 mille"), ("5", "5 M"),
     ("5", "5 million"), ("5", "5 fifths"), ("$5", "$5 mm"), ("300", "300 K"), ("3.1", "3.10"),
     ("Python 3.1", "Python 3.10"), ("MIT", "MIT License"), ("5432", "port 5432"), ("18", "18 apples"),
     ("-5", "minus 5"), ("3000 g", "3 kg"), ("red, green", "green, red"), ("05/03/2024", "2024-03-05"),
     ("No, it is 43 times 47", "No, it has two factors"), ("Not prime", "False"),
     ("429", "429, but see 9110"), ("15:45 UTC", "15:45 CET"),
     ("2:30", "2:30 pm"), ("(250)", "250"), ("(250)", "-250"), ("5", "5 Mrd"), ("5", "5 MM")],
    ids=str,
)  # fmt: skip
def test_what_takes_judgement_is_left_unsure(pair):
    assert compare(*pair) is UNSURE


@pytest.mark.parametrize(
    "pair",
    [("41", "42"), ("5 km", "6 km"), ("Yes", "No"), ("Yes, a few", "No, none"), ("GF-5512", "GF-5521"),
     ("port 80", "port 8080"), ("2024-03-05", "2024-05-03"), ("(B)", "(C)"), ("[1, 2]", "[1, 3]"),
     ("B", "C"), ("5", "-5"), ("1.5", "15"), (str([*range(20)]), str([1, 0, *range(2, 20)]))],
    ids=lambda pair: pair[0][:12],
)  # fmt: skip
def test_what_is_certainly_different_costs_no_call(pair):
    assert compare(*pair) is DIFFERENT


def test_a_word_of_the_question_may_be_left_out():
    assert compare("port 5432", "5432", "Which port does it use?") is SAME
    assert compare("1 apple", "1", "How many apples?") is SAME
    assert compare("18 apples", "20", "How many apples?") is DIFFERENT
    assert compare("minus 5", "5", "What is 3 minus 8?") is UNSURE
    assert compare("under 18", "18", "Who is a child under this law?") is UNSURE
    assert compare("5 M", "5", "What is M?") is UNSURE


def test_a_programs_number_has_no_last_zero_to_lose():
    assert compare("3.1", "3.10", computed=True) is SAME


@pytest.mark.parametrize(
    ("reasoned", "computed", "chosen"),
    [
        ("3/13", "0.23076923076923078", 0),
        ("0.3", "0.30000000000000004", 0),
        ("0.333", "1/3", 0),
        ("March 5, 2024", "2024-03-05", 0),
        ("\\pi/2", "1.5707963267948966", 0),
        ("(x-1)(x+1)", "x**2 - 1", 0),
        ("3/4", "6/8", 0),
        ("84,605", "84605", 1),
        ("3.1", "3.10", 1),
        ("12.54", "12.5", 1),
        ("18", "$18", 1),
    ],
)
def test_whose_spelling_is_returned(reasoned, computed, chosen):
    assert better_spelling(reasoned, computed) == (reasoned, computed)[chosen]


@pytest.mark.timeout(20)
@pytest.mark.parametrize(
    "answer",
    ["9**9**9", "9^9^9^9^9", "2**1e999999999", "exp(exp(exp(99)))", "1e999", "9" * 100_000, "(" * 50_000,
     "[" * 300 + "]" * 300, "\\sqrt{" * 60, "1," * 40_000, "' " * 40_000, "*a " * 30_000, "1 " * 40_000],
    ids=lambda answer: answer[:12],
)  # fmt: skip
@pytest.mark.slow
def test_no_answer_stalls_a_comparison(answer):
    assert not same_vote(answer, "7")


@given(st.fractions(-1000, 1000, max_denominator=999), st.fractions(-1000, 1000, max_denominator=999))
def test_fractions_are_equal_exactly_when_their_values_are(first: Fraction, second: Fraction):
    assert same_vote(str(first), str(float(first)))
    assert same_vote(str(first), str(second)) == (first == second)


@given(st.integers(1, 10**13), st.integers(0, 6), st.integers(0, 12), st.sampled_from(["", " kg", "%"]))
def test_a_changed_digit_or_sign_makes_another_answer(digits, places, place, unit):
    def written(number):
        return f"{Decimal(number).scaleb(-places):f}{unit}"

    assert not same_vote(written(digits), written(digits + 10**place))
    assert not same_vote(written(digits), written(-digits))


@given(ANSWERS, ANSWERS)
def test_any_two_texts_compare_the_same_both_ways_and_a_margin_is_nothing(first, second):
    assert compare(first, second) == compare(second, first)
    assert same_vote(first, f" {first}\n")


def test_a_figure_in_brackets_after_a_name_is_a_remark():
    assert same_vote("Finland (338,424 km²)", "Finland")
    assert not same_vote("Dune (1984)", "Dune (2021)") and not same_vote("Finland (or 2 others)", "Finland")
