"""A document's latest training, as clients see it."""

from sqlalchemy.ext.asyncio import AsyncSession

from inkloop.core.learning import TrainingState
from inkloop.documents import trainings
from inkloop.store import keys
from inkloop.store.tables import Document, Training
from inkloop.v1 import verify_pb2 as pb


async def message(session: AsyncSession, document: Document) -> pb.Training:
    training = await trainings.latest(session, document)
    if training is None:
        return pb.Training(in_use=bool(document.recogniser_key))
    state = training.state
    is_adopted = keys.recogniser_name(document.recogniser_key) == keys.recogniser_name(training.blob_key)
    if state == TrainingState.WON and not is_adopted and document.learned_generation < document.generation:
        state = TrainingState.RUNNING  # until the refit on top of it is done
    return pb.Training(
        state=state,
        summary=_summary(training, state),
        pages=training.pages,
        steps=training.steps,
        steps_done=training.steps_done,
        cer_before=training.errors_before,
        cer_after=training.errors_after,
        in_use=bool(document.recogniser_key),
    )


def _summary(training: Training, state: TrainingState) -> str:
    before, after = training.errors_before, training.errors_after
    match state:
        case TrainingState.WAITING:
            return f"Training on {training.pages} verified pages is about to begin."
        case TrainingState.RUNNING if not training.steps:
            return f"Training: finding the lines of {training.pages} verified pages."
        case TrainingState.RUNNING if training.steps_done < training.steps:
            return f"Training on {training.pages} verified pages: {training.steps_done / training.steps:.0%} done."
        case TrainingState.RUNNING:
            return "Training: trying the result on pages that it did not see."
        case TrainingState.FAILED:
            return f"Training failed. {training.reason}"
        case TrainingState.RETRACTED:
            return "The trained recogniser is no longer used, because a page that it learned from was taken back."
        case TrainingState.LOST if after is None:
            return f"No training was needed: only {before:.1%} of the characters are wrong."
    outcome = "It is in use." if state == TrainingState.WON else "That is no clear gain, so it is not used."
    return (
        f"Trained on {training.pages} verified pages. On pages that it did not see, "
        f"wrong characters went from {before:.1%} to {after:.1%}. {outcome}"
    )
