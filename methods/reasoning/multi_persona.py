"""Several personas confer within one reply."""

from .method import Method

MULTI_PERSONA = Method(
    name="multi-persona",
    summary="let several personas confer",
    instruction=(
        "Name two to four personas whose knowledge bears on this. Write out their discussion, in which they "
        "propose a solution, criticise it and improve it until they agree."
    ),
)
