"""Dropping the private thinking that some models write into their text."""

import re

_NAME = r"(?:think|thinking|thought)"
# A tag in quotes or backticks is being talked about, as in code that strips such tags.
_TAG = re.compile(
    rf"""(?P<open>(?<!["'`])(?:<{_NAME}>|\[THINK\]|◁think▷|<\|channel\|>analysis))"""
    rf"""|(?<!["'`])(?:</{_NAME}>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>)(?P<quoted>["'`](?!``))?"""
    rf"""|(?:</{_NAME}>)(?!["'`])""",
    re.IGNORECASE,
)


def without_thinking(text: str) -> str:
    kept: list[str] = []
    resume = 0
    opened: int | None = None
    for tag in _TAG.finditer(text):
        if tag["open"]:
            opened = tag.start() if opened is None else opened
        elif opened is not None:
            kept.append(text[resume:opened])
            resume, opened = tag.start("quoted") if tag["quoted"] else tag.end(), None
        elif not tag["quoted"]:
            # The chat template opened the thinking, so all that came before belongs to it.
            kept, resume = [], tag.end()
    never_closed = opened is not None and not text[resume:opened].rpartition("\n")[2].strip()
    kept.append(text[resume : opened if never_closed else None])
    return "".join(kept).strip()
