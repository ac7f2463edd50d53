"""Checkmate in one, from BIG-Bench: find the move that ends a game."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from random import Random

from ...state.errors import InputError
from ..extra import require_extra
from ..task import CheckableTask
from .downloads import paper_file

require_extra("chess")
import chess  # noqa: E402

SHA256 = "5f65824c965a82eb774d8b4d8795053992704b15e4a7286d4f98be5ece75ca14"
GENERATED_PLIES = range(8, 111)

_MOVE = re.compile(
    r"(?<![A-Za-z])(?:[KQRBN]?[a-h]?[1-8]?[-x]?[a-h][1-8](?:=?[QRBNqrbn])?|[O0]-[O0](?:-[O0])?)(?![A-Za-z\d])"
)
_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞", "KQRBNKQRBN")


class CheckmateInOne(CheckableTask):
    name = "checkmate-in-one"
    template = (
        "In this chess game, the side to move can checkmate in one move.\n\n{input}\n\n"
        "Answer with that move alone, in standard algebraic notation."
    )

    def download(self) -> Path:
        return paper_file("CheckmateInOne", SHA256)

    def validate(self, input: str, target: str) -> None:
        if not _position(input)[1]:
            raise InputError("the side to move has no checkmate in one.")

    def flaw(self, input: str, answer: str) -> str | None:
        board, mates = _position(input)
        moves = {_legal(board, written) for written in _new_moves(input, answer)}
        if len(moves) != 1:
            return "The answer must be one move, in standard algebraic notation."
        if None in moves:
            return "That move is illegal or ambiguous in this position."
        return None if moves <= mates else "That move is legal, but it is not checkmate."

    def invent(self, random: Random) -> Iterator[tuple[str, str]]:
        """Random games, no longer than the published ones, that reach a position with exactly one mate."""
        while True:
            board = chess.Board()
            while board.ply() < GENERATED_PLIES.stop and (legal := sorted(board.legal_moves, key=str)):
                if board.ply() in GENERATED_PLIES and len(mates := _mates(board)) == 1:
                    game = chess.Board().variation_san(board.move_stack)
                    next_number = f" {board.fullmove_number}." if board.turn == chess.WHITE else ""
                    yield game + next_number, board.san(*mates)
                    break
                board.push(random.choice(legal))


@lru_cache(maxsize=1024)
def _position(game: str) -> tuple[chess.Board, frozenset[chess.Move]]:
    """The board after the game's moves, and its mating moves."""
    board = chess.Board()
    for written in _MOVE.findall(game):
        if (move := _legal(board, written)) is None:
            raise InputError(f"the game's move {board.fullmove_number}, {written}, is not legal.")
        board.push(move)
    return board.copy(stack=False), _mates(board)


def _mates(board: chess.Board) -> frozenset[chess.Move]:
    mates = set()
    for move in list(board.legal_moves):
        board.push(move)
        if board.is_checkmate():
            mates.add(move)
        board.pop()
    return frozenset(mates)


def _legal(board: chess.Board, written: str) -> chess.Move | None:
    try:
        return board.parse_san(written)
    except ValueError:
        return None


def _new_moves(game: str, answer: str) -> set[str]:
    """The answer's moves, after any repeat of the game's last ones."""
    played, moves = _MOVE.findall(game), _MOVE.findall(answer.translate(_FIGURINES))
    overlaps = range(min(len(played), len(moves) - 1), 0, -1)
    repeated = next((count for count in overlaps if moves[:count] == played[-count:]), 0)
    # Beside a fuller move, a square in a sentence ("the queen takes on f7") is no pawn move.
    squares = set(re.findall(r"\b(?:on|to|from|at) ([a-h][1-8])\b", answer))
    return set(moves[repeated:]) - squares or set(moves[repeated:])


TASKS = [CheckmateInOne()]
