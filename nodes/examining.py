"""A text is examined claim by claim: against its files, or against the replies of others."""

import asyncio
from dataclasses import replace

from ..answers.evidence.explanation import findings
from ..answers.evidence.file_claims import RESULTS, FileClaim, weigh_file_claims
from ..answers.evidence.findings import schema_of
from ..answers.evidence.passages import passages_of
from ..answers.evidence.voices import SharedClaim, voices_in, weigh_shared_claims
from ..methods.context import Context, paragraphs, show_notes
from ..methods.examining import files_prompt, replies_prompt
from ..methods.excerpts import closest_excerpts
from ..models.tokens import likely_tokens
from ..runtime.reviewing import fresh_opinion, review, under_review
from ..runtime.run import Run, Update
from ..runtime.sharing import schema_unless_spared
from ..state.attachment import Attachment

MOST_EXCERPT_TOKENS = 12_000
LEAST_EXCERPT_TOKENS = 600


async def examiner(run: Run) -> Update:
    request, passages = run.state["request"], passages_of(under_review(run))
    results, context = paragraphs(*findings(run.state["steps"])), replace(run.context(), verbatim=True)
    if request["showing"]["all_fit"] and not results:
        context = replace(context, with_rows=True)
    excerpts = await asyncio.to_thread(_excerpts, context, passages) if context.in_parts else ""
    opinion = await fresh_opinion(
        run,
        "examiner",
        lambda shown: files_prompt(shown, passages, results, "" if shown.short else excerpts),
        context,
        schema_unless_spared(run, context, schema_of(FileClaim)),
    )
    # A writer had no more of a long file than the examiner has. The author of a user's draft had all of it.
    is_partly_shown = bool(request.get("draft") and (context.in_parts or context.described))
    saw_all = not (is_partly_shown or context.has_unsearchable_pictures)
    material = {**request["files"], RESULTS: Attachment(kind="text", text=results)}
    found = await asyncio.to_thread(weigh_file_claims, opinion.reply, passages, material, saw_all=saw_all)
    return review(run, "files", "Examiner", found, opinion)


async def confronter(run: Run) -> Update:
    passages, voices = passages_of(under_review(run)), voices_in(run.state["steps"])
    opinion = await fresh_opinion(
        run,
        "examiner",
        lambda shown: replies_prompt(shown, passages, voices),
        run.context(),
        schema_of(SharedClaim),
    )
    found = await asyncio.to_thread(weigh_shared_claims, opinion.reply, passages, voices)
    return review(run, "replies", "Examiner", found, opinion)


def _excerpts(context: Context, passages: list[str]) -> str:
    request = context.request
    room = request["showing"]["room_for_notes"] - likely_tokens(show_notes(context.notes) + "".join(passages))
    files = {name: file for name, file in request["files"].items() if name in context.in_parts}
    return closest_excerpts(passages, files, min(max(room, LEAST_EXCERPT_TOKENS), MOST_EXCERPT_TOKENS))
