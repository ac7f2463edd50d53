"""What a reasoning method is made of."""

from dataclasses import dataclass

from ...answers.forms.form import Manner


@dataclass(frozen=True)
class Method:
    name: str
    summary: str
    """When the method helps. Meta-reasoning chooses by it."""
    instruction: str
    """Asks for the solution."""
    preparation: str | None = None
    """Asks, in a call of its own, for what the solution builds on."""
    example: tuple[str, str] | None = None
    """A question and a good reply to it, shown first."""
    prepares_from_round: int = 1
    runs_program: bool = False
    needs_image: bool = False

    def prepares_in(self, round_number: int) -> bool:
        return self.preparation is not None and round_number >= self.prepares_from_round

    @property
    def manner(self) -> Manner:
        """With no instruction, its reply may be the answer alone, with no room to reason."""
        return "program" if self.runs_program else "reasoned" if self.instruction else "direct"
