"""Dropping the private thinking that some models write into their text."""

import re

_OPENING = r"<(?:think|thinking|thought)>|\[THINK\]|◁think▷|<\|channel\|>analysis"
_CLOSING = r"</(?:think|thinking|thought)>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>"
# Tags in quotes or backticks are only being spoken of, as in code that strips them.
_QUOTED = rf"""(?P<quote>["'`])(?:(?:{_OPENING})\S{{0,40}}?|{_CLOSING})(?P=quote)(?![\w`])"""
_TAG = re.compile(rf"{_QUOTED}|(?P<opening>{_OPENING})|{_CLOSING}", re.IGNORECASE)


def without_thinking(text: str) -> str:
    kept: list[str] = []
    resume = 0
    opened: int | None = None
    for tag in _TAG.finditer(text):
        if tag["quote"]:
            continue
        if tag["opening"]:
            opened = tag.start() if opened is None else opened
            continue
        if opened is None:  # The chat template opened the thinking, so all that came before belongs to it.
            kept.clear()
        else:
            kept.append(text[resume:opened])
        resume, opened = tag.end(), None
    # An unclosed tag starts thinking only at the start of a line.
    still_thinking = opened is not None and not text[resume:opened].rpartition("\n")[2].strip()
    kept.append(text[resume : opened if still_thinking else None])
    return "".join(kept).strip()
