"""A worker's archiving child. It runs at normal priority, or on a busy machine Redis would fill up."""

import uvloop

from services.platform.archiving.runner import ArchiveRunner
from services.platform.context import Context
from services.platform.settings import load
from services.platform.settings.redis_checks import durable_database
from services.platform.telemetry import logging
from services.platform.work.dispatcher import Dispatcher

settings = load()
logging.configure(settings.log_level)
context = Context(settings, durable_database(settings), projections=(), serves_players=False)
uvloop.run(Dispatcher(context, ArchiveRunner(context)).run())
