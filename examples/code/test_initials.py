from solution import initials


def test_takes_the_first_letter_of_each_word():
    assert initials("portable network graphics") == "PNG"


def test_an_empty_text_has_none():
    assert initials("") == ""
