"""Multilingual grade-school maths (Shi et al. 2023): the same problems in ten languages."""

from pathlib import Path

from ..scoring.numbers import NumberTask
from .downloads import paper_file

SHA256 = {
    "bn": "d7c4796bf497d7c9bed6fbf22289a6f42d695642e94fe4e7eb9cffc443e03cd0",
    "de": "e37c647c84686d6da4a469f0d131262924a72b9c251658e9cda71c00cf1b8a5a",
    "es": "be254de2db73dbe59e7464953b31f7c99028206074f08180544a6a84837dbf4d",
    "fr": "b5b88a2a688dae569c81530fbed639f98b197c911e8b9926cf837c3753d71f70",
    "ja": "a1a3d82c77c3fd7b192701dbf89b7b333d4c4dcb5fe2a2e12b91c99feeda489e",
    "ru": "4879d608c2c567d643beccb753c19a3ef000d5d25aaefe58085b1d77db7a136f",
    "sw": "6e3f11a49b7806784a3bad83d2b77cd5f7ae9097054bde800f6c4b71af34ff28",
    "te": "660be8eb68b9bed8ce9488e69f66f8e652f6dbaa8f9e563fca81ef982f44076c",
    "th": "b1bfbe451e3d8c04849f2b0a303cf7b85b9e59cc0694bdac05bec6a64adc3534",
    "zh": "20d6d6f6bd446781e39bd9dad36b215512c30e78374edd44f154ca57e8456af0",
}
POINT_GROUPS_THOUSANDS = {"de", "es", "fr", "ru"}


class Mgsm(NumberTask):
    template = "{input}\n\nAnswer with one number."

    def __init__(self, language: str) -> None:
        self.name = f"mgsm-{language}"
        self.language = language
        self.point_groups = language in POINT_GROUPS_THOUSANDS

    def download(self) -> Path:
        return paper_file(f"MGSM_{self.language.upper()}", SHA256[self.language])


TASKS = [Mgsm(language) for language in SHA256]
