"""A tournament: who has entered, who meets whom, and who is paid. Its games are played at tables."""

from engine.tournament.deciding import create, decide, due
from engine.tournament.evolving import evolve
from engine.tournament.state import Tournament

__all__ = ["Tournament", "create", "decide", "due", "evolve"]
