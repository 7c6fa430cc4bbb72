"""What happens to a table that is restored from a backup.

Players saw the history that followed the backup. They may know the running game's cards, the next seed and
the entropy behind every commitment, so none of those may be used again.
"""

from engine.messages import Refusal
from engine.table import events as e
from engine.table.draft import Draft
from engine.table.flow import commitment_wait, life_cycle
from engine.table.hosting import play


def restore(draft: Draft, backup_at: int) -> None:
    table = draft.table
    if table.status == "closed":
        raise Refusal("nothing_due", "A closed table has nothing left to deal.")
    is_playing = (table.pause or table).status == "playing"
    # Resuming delays every wait by the whole length of the pause, so a wait is counted from its start.
    waits_from = table.pause.since if table.pause else draft.now
    draft.emit(
        e.TableRestored(
            backup_at,
            voided_game=table.dealt.number if is_playing else None,
            next_deal_at=waits_from + table.settings.pause_ms if table.lock else None,
        )
    )
    if is_playing:
        play.void(draft)
    life_cycle.commit_to_seed(draft, draft.table.games_finished + 1)
    life_cycle.finish_cancelled_deal(draft)
    commitment_wait.begin(draft, commitment_wait.contributors(table), waits_from)
