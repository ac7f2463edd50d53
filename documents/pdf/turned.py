"""Text that runs at another angle than the page's."""

import numpy as np

from .characters import Characters
from .geometry import turned_level
from .pieces import Piece


def set_headings_level(pieces: dict[float, list[Piece]], page_angle: float) -> None:
    """Moves headings that are set on end, over narrow columns, to the pieces that run at the page's angle."""
    body = pieces[page_angle]
    for angle in ((page_angle + 90) % 360, (page_angle + 270) % 360):
        turned = pieces.get(angle, [])
        boxes = [(each.left, each.baseline, each.right, each.baseline + 0.7 * each.size) for each in turned]
        headings = [
            Piece(piece.text, left, right, bottom, piece.size, len(body))
            for piece, (left, bottom, right, _) in zip(
                turned, turned_level(boxes, page_angle - angle).tolist(), strict=True
            )
        ]
        if len(headings) > 1 and all(_is_over_a_cell(heading, body) for heading in headings):
            foot = min(heading.baseline for heading in headings)
            for heading in headings:
                heading.baseline = foot
            body += headings
            del pieces[angle]


def _is_over_a_cell(heading: Piece, body: list[Piece]) -> bool:
    reach = 2 * heading.size
    return any(
        0 < heading.baseline - piece.baseline < 3 * reach
        and heading.left - reach < piece.left < piece.right < heading.right + reach
        for piece in body
    )


def has_turned_text(characters: Characters, page_angle: float) -> bool:
    """Apart from one line up the margin, such as a form's number, whose place means nothing."""
    is_level = characters.angles == page_angle
    if is_level.all():
        return False
    turned = characters.only(~is_level)
    if not is_level.any() or np.ptp(turned.baselines) > turned.sizes.max() or (turned.angles % 90).any():
        return True
    boxes = turned_level(characters.boxes, page_angle)
    body, rest = boxes[is_level], boxes[~is_level]
    return bool(rest[:, 2].max() > body[:, 0].min() and rest[:, 0].min() < body[:, 2].max())
