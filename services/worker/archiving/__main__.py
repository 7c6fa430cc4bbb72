"""A worker's child process, which archives. At a lower priority, a busy machine would fill its Redis."""

import signal

import uvloop

from services.runtime import logging
from services.runtime.redis_checks import durable_database
from services.runtime.settings import load
from services.worker import children
from services.worker.archiving.dispatch import Dispatcher

signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
children.exit_with_parent()
settings = load()
logging.configure(settings.log_level)
uvloop.run(Dispatcher(durable_database(settings), settings).run())
