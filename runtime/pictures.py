"""Which of the files' pages and pictures are sent, and what the user is told of the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from langchain_core.messages import BaseMessage

from ..documents.tables.wording import listed
from ..methods.files import untold
from ..methods.parts import HEADING_TOKENS, Picture
from ..models.names import label
from ..models.sight import image_urls, sees, window_tokens
from ..state.attachment import Attachment
from ..state.errors import InputError
from ..state.request import Request, Showing
from ..state.settings import Model, Settings
from .needs import Needs

MOST_NAMED = 20


@dataclass(frozen=True)
class Space:
    """In one prompt."""

    tokens: int
    images: int

    def __add__(self, other: "Space") -> "Space":
        return Space(self.tokens + other.tokens, self.images + other.images)

    def __sub__(self, other: "Space") -> "Space":
        return Space(self.tokens - other.tokens, self.images - other.images)

    def fits(self, other: "Space") -> bool:
        return self.tokens <= other.tokens and self.images <= other.images


def models_that_see(request: Request, needs: Needs, settings: Settings) -> list[Model]:
    """The models that will be sent the files' pictures."""
    if not any("pictures" in file for file in request["files"].values()):
        return []
    if settings.text_only:
        _require_words(request["files"], "Leave out text_only.")
        return []
    if blind := next((model for model in needs.models if not sees(model)), None):
        _require_words(request["files"], f"The model {label(blind)} can't see images. Use one that can.")
    return list(filter(sees, needs.models))


def measured(file: Attachment, places: Sequence[str], seeing: Sequence[Model]) -> list[Picture]:
    """With the room that each takes in the window of any of the models that will see it."""
    urls, anchors = file.get("pictures", {}), file.get("anchors", {})
    return [
        Picture(
            anchors.get(place, 0),
            place,
            HEADING_TOKENS + max(window_tokens(one, urls[place]) for one in seeing),
        )
        for place in (places if seeing else ())
    ]


def with_told_pages(request: Request, spare: Space, seeing: list[Model]) -> Showing:
    """A page whose text tells all still shows its layout, so it goes too where there is space."""
    shown = {**request["showing"].get("pictures", {})}
    for name, file in request["files"].items():
        wanted = set(shown.get(name, ()))
        for picture in measured(file, file.get("told", [])[: spare.images], seeing):
            if Space(picture.tokens, 1).fits(spare):
                spare -= Space(picture.tokens, 1)
                wanted.add(picture.place)
        if wanted:
            shown[name] = [place for place in file.get("pictures", ()) if place in wanted]
    return {**request["showing"], "pictures": shown}


def _has_only_pictures(files: Mapping[str, Attachment]) -> bool:
    return any(map(untold, files.values())) and not any(file["text"].strip() for file in files.values())


def _require_words(files: Mapping[str, Attachment], why: str) -> None:
    if _has_only_pictures(files):
        name, places = next((name, places) for name, file in files.items() if (places := untold(file)))
        raise InputError(f"{name}, {places[0]}, is only a picture, and the files have no text. {why}")


def spare_images(request: Request, prompt: Sequence[BaseMessage]) -> frozenset[str]:
    """The files' pictures in a prompt, unless they are all that there is to go on."""
    files = request["files"]
    if not (urls := {url for message in prompt for url in image_urls(message)}) or _has_only_pictures(files):
        return frozenset()
    return frozenset(
        url for file in files.values() for url in file.get("pictures", {}).values() if url in urls
    )


def unseen_remarks(request: Request, who: Sequence[str]) -> list[str]:
    """`who` are the models that were given text in place of the pictures."""
    subject = "The model" if request["showing"].get("is_text_only") else ", ".join(dict.fromkeys(who))
    missed = [
        f"{name} ({_some(places)})" for name, file in request["files"].items() if (places := untold(file))
    ]
    told = f"{subject} got the text alone, and could not see all that is in {_some(missed)}."
    left_out = [sentence for file in request["files"].values() for sentence in file.get("left_out", ())]
    return ([told] if subject and missed else []) + left_out[:MOST_NAMED]


def _some(names: Sequence[str]) -> str:
    return listed(names[:MOST_NAMED], len(names))
