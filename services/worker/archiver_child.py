"""A worker's child process, which archives. At a lower priority, a busy machine would fill its Redis."""

import uvloop

from services.platform.archiving.dispatch import Dispatcher
from services.platform.settings import load
from services.platform.settings.redis_checks import durable_database
from services.platform.telemetry import logging

settings = load()
logging.configure(settings.log_level)
uvloop.run(Dispatcher(durable_database(settings), settings).run())
