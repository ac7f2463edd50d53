"""What each status means, for a reader who has not seen the manual."""

from ...state.result import Status

MEANINGS: dict[Status, str] = {
    "verified": "It passed the check.",
    "agreed": "Independent evidence supports it, and nothing was found against it.",
    "answered": "It is one opinion: nothing was found against it, but nothing bore it out either.",
    "disputed": "There is reason to doubt it.",
    "unknown": "The answer can't be told from what was given.",
    "unanswered": "There is no acceptable answer.",
}
