"""A worker's child process, which archives. At a lower priority, a busy machine would fill its Redis."""

import signal

import uvloop

from services.platform.archiving.dispatch import Dispatcher
from services.platform.processes import children
from services.platform.settings import load
from services.platform.settings.redis_checks import durable_database
from services.platform.telemetry import logging

signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
children.exit_with_parent()
settings = load()
logging.configure(settings.log_level)
uvloop.run(Dispatcher(durable_database(settings), settings).run())
