"""How a model's words are put into a doubt or a remark."""


def brief(text: str, length: int = 200) -> str:
    """On one line."""
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length else f"{line[: length - 1]}…"
