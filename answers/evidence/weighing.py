"""What an answer is worth as evidence. That is decided here, once, when its step is written."""

import re
from collections.abc import Sequence
from itertools import islice

from ...state.steps import Doubt, ProgramRun, Testimony
from ..forms.form import Form
from ..replies.statement import Invitation, Statement
from ..values.numbers import plain_digits
from ..values.parsing import is_yes_or_no
from .figure_index import FigureIndex
from .figures import figures_in
from .grounds import Grounds
from .sources import look_up, misquoted
from .wording import brief

DOUBTED_WEIGHT = 0.5
CERTAINTY_OF_A_GUESS = 0.5
MOST_DOUBTS = 20
MOST_REMARKS = 5
LONGEST_REMARK = 500
WORDS_OF_A_REMARK = 2
"""A shorter remark, such as `None`, says nothing."""
SECOND_HAND = "second hand"
"""The opinion of all who only pass on what another model told them."""
GUESSED = "An attempt said that this answer is only a guess."


def weigh(
    said: Statement,
    form: Form,
    invited: Invitation,
    grounds: Grounds,
    opinion: str | None,
    inherited: Sequence[Doubt],
) -> Testimony:
    """`opinion` is the author's, or None if they had seen another's answer. It may block.

    `inherited` are the doubts about the work that the author relied on.
    """
    testimony, doubts = Testimony(), [*inherited]
    opinion = None if inherited else opinion
    if said.quotes is not None:
        testimony["sources"], missing = look_up(said.quotes, grounds.files)
        # A form's label and its value are often apart in the file's text.
        missing = [quote for quote in missing if not (quote.about and grounds.live.has_words(quote.words))]
        if missing:
            opinion = None
        # Words that may have been read from a picture are neither support nor doubt.
        if missing and not grounds.has_pictures:
            testimony["misquotes"] = [quote.words for quote in missing]
            doubts += [misquoted(about, words) for about, words in missing]
    if said.answer is not None and invited.own and not (said.is_all_own or grounds.has_pictures):
        doubts += islice(form.unfounded(said, grounds, testimony.get("sources", [])), MOST_DOUBTS)
    if said.own:
        testimony["worked_out"] = list(said.own)
    if said.cannot_tell is not None:
        testimony["cannot_tell"] = said.cannot_tell
    if said.answer is not None:
        testimony |= _sureness(said)
    if opinion and grounds.hearsay and not _is_borne_out(said, testimony, grounds):
        opinion = SECOND_HAND
    remarks = [*said.remarks, *[GUESSED] * said.is_guess]
    return _counted(testimony, None if said.is_guess else opinion, doubts, remarks)


def weigh_program(
    ran: ProgramRun,
    said: Statement,
    author: Testimony | None,
    form: Form,
    invited: Invitation,
    grounds: Grounds,
) -> Testimony:
    """`said` is what the program gave. Where that is a vote, `author` is the testimony of its writer."""
    missed = [Doubt(kind="input", about="", text=not_attached(ran["sought"]))] if "sought" in ran else []
    if author is None:
        return _counted(Testimony(), None, missed if said.answer else [], list(said.remarks))
    testimony, doubts = Testimony(), [*author.get("doubts", ())]
    if "sources" in author:
        testimony["sources"] = author["sources"]
    if said.cannot_tell is not None:
        testimony["cannot_tell"] = said.cannot_tell
    opinion = author.get("opinion")
    # Programs that each work it out are separate opinions, even from one model.
    if opinion and (opinion != SECOND_HAND or "opened" in ran):
        opinion = f"program {ran['seat']}"
    if said.answer is not None:
        doubts += missed
        tables = [name for name, file in grounds.files.items() if file["kind"] in ("table", "data")]
        if tables and "opened" not in ran and "worked_out" not in author:
            # A small table may have been copied by eye. The rows of a described one can only be made up.
            opinion = None
            doubts += rows_unseen(grounds.described)
        if not ran["computed"] and invited.own and not grounds.has_pictures:
            doubts += islice(form.unfounded(said, grounds, []), MOST_DOUBTS)
    counts = ran["computed"] and not said.is_guess and "sought" not in ran
    remarks = [*author.get("remarks", ()), *said.remarks, *[GUESSED] * said.is_guess]
    return _counted(testimony, opinion if counts else None, doubts, remarks)


def rows_unseen(described: Sequence[str]) -> list[Doubt]:
    text = f"No program opened {brief(', '.join(described))}, so this answer does not come from its rows."
    return [Doubt(kind="input", about="", text=text)] if described else []


def not_attached(sought: Sequence[str]) -> str:
    paths = ", ".join("files in its folder" if path == "." else path for path in sought)
    return f"The program looked for {brief(paths)}, but it can read only what is attached."


def _sureness(said: Statement) -> Testimony:
    sureness = Testimony()
    if stated := [
        one for one in (said.certainty, *[CERTAINTY_OF_A_GUESS] * said.is_guess) if one is not None
    ]:
        sureness["certainty"] = min(stated)
    if said.unsure:
        sureness["unsure"] = list(said.unsure)
    if said.probabilities:
        sureness["probabilities"] = dict(said.probabilities)
    return sureness


def _counted(testimony: Testimony, opinion: str | None, doubts: list[Doubt], remarks: list[str]) -> Testimony:
    if opinion:
        testimony["opinion"] = opinion
    if doubts:
        testimony["doubts"] = doubts
    if any(not doubt["about"] for doubt in doubts):
        testimony["weight"] = DOUBTED_WEIGHT
    if said := [
        one for one in dict.fromkeys(remarks) if len(one.split()) >= WORDS_OF_A_REMARK or not one.isascii()
    ]:
        more = [f"{len(said) - MOST_REMARKS:,} more lines are in the transcript."] * (
            len(said) > MOST_REMARKS
        )
        testimony["remarks"] = [*(brief(one, LONGEST_REMARK) for one in said[:MOST_REMARKS]), *more]
    return testimony


def _is_borne_out(said: Statement, testimony: Testimony, grounds: Grounds) -> bool:
    """Whether the author's quotes from the files hold what the answer takes from hearsay."""
    if not (quotes := [source["quote"] for source in testimony.get("sources", ())]):
        return False
    heard, first_hand = FigureIndex([grounds.hearsay]), FigureIndex([*quotes, *grounds.asked])
    answer = said.answer or ""
    # An answer that was worked out takes its figures in the working.
    for text in (answer, said.text):
        if taken := [figure for figure in figures_in(plain_digits(text)) if heard.has(figure)]:
            return all(map(first_hand.has, taken))
        name = re.compile(rf"(?<!\w){re.escape(answer.strip('. '))}(?!\w)", re.IGNORECASE)
        if answer and not is_yes_or_no(answer) and name.search(grounds.hearsay):
            return any(map(name.search, quotes))
    return True
