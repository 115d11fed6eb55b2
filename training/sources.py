"""The public sets that the reader is trained on. MODEL_CARD.md credits each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    repository: str  # on GitHub
    commit: str
    share: float  # of the real lines that training draws
    most_pages: int = 10_000  # taken evenly, so that every hand is among them
    is_line_crops: bool = False
    is_spliced: bool = False  # its hands are like English ones, so English lines are made of its letters
    held_out: str = ""  # a folder that is kept for measuring

    @property
    def folder(self) -> str:
        return self.repository.replace("/", "+")


SOURCES = [
    Source("MGJamJam/htr_german_kurrent_model", "7f411a3e", 0.27, is_line_crops=True),
    Source("HTR-United/CREMMA-MSS-17", "172906fd", 0.06),
    Source("HTR-United/CREMMA-MSS-18", "e4a89141", 0.10),
    Source("HTR-United/CREMMA-MSS-19", "d8f466de", 0.07, is_spliced=True),
    Source("HTR-United/CREMMA-AN-TestamentsDePoilus", "8ffa4a8c", 0.13, is_spliced=True),
    Source("HTR-United/timeuscorpus", "df8ee638", 0.06, most_pages=70, is_spliced=True),
    Source("HTRomance-Project/modern-roman-languages", "4d14c1c6", 0.10),
    Source("HTR-United/lectaurep-repertoires", "3d1c86cf", 0.07, most_pages=60, held_out="lectaurep-dufour-1"),
    Source("banq-dcn/Copiste-d-un-jour", "a3636d2e", 0.05, most_pages=170),
    Source("HTR-United/tapuscorpus", "f18a6afe", 0.02, most_pages=40),
    Source("HTRogene/spanish", "69b90c89", 0.025, most_pages=40),
    Source("HTRogene/italian", "617dd9f2", 0.02, most_pages=30),
    Source("HTRogene/latin", "726f7bed", 0.015, most_pages=25),
    Source("HTR-United/cremma-medieval", "bc4a105f", 0.01, most_pages=15),
]
