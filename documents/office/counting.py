"""The number of a list's item, in digits, letters or Roman numerals."""

_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}


def spelled(count: int, form: str | None) -> str:
    """A form that is not known here is given in digits."""
    if form in ("lowerLetter", "upperLetter") and 0 < count < 800:
        text = chr(ord("A") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    elif form in ("lowerRoman", "upperRoman") and 0 < count < 4000:
        text = ""
        for letters, worth in _ROMAN.items():
            times, count = divmod(count, worth)
            text += letters * times
    else:
        return "" if form == "none" else f"{count:02}" if form == "decimalZero" else str(count)
    return text.lower() if form.startswith("lower") else text
