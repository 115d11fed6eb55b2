"""When and how much the local engine learns, for those who must know without loading it."""

from enum import StrEnum

# Raise it whenever the same image would give other features. Stored features, hands and readings are then made again.
ENGINE_VERSION = 6

REFIT_PAGES = 16  # the most recently verified, which bounds a refit's cost

TRAIN_AFTER_PAGES = 10  # the default
FEWEST_TO_TRAIN = 4  # when someone asks: two to train on, and two to judge by
GROWTH = 1.5  # of the verified pages, before the next training; so all of them together cost three times the last
TRAIN_DELAY_SECONDS = 300  # which lets a burst of confirmations end
CLEARLY_FEWER = 0.95  # a trained recogniser must leave at most this share of the errors
GOOD_ENOUGH = 0.005  # an error rate at which an unasked training stops, since no gain would be worth its time


class TrainingState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    WON = "won"
    LOST = "lost"
    FAILED = "failed"
    RETRACTED = "retracted"  # it won, and then a page that it learned from was taken back


UNFINISHED = (TrainingState.WAITING, TrainingState.RUNNING)


def is_training_due(pages: int, pages_last_time: int, after_pages: int) -> bool:
    return bool(after_pages) and pages >= max(after_pages, FEWEST_TO_TRAIN, GROWTH * pages_last_time)


def held_out_count(pages: int) -> int:
    return min(max(pages // 12, 2), 8)


def most_steps(pages: int) -> int:
    """A step takes about half a CPU-second."""
    return 150 + 12 * pages
