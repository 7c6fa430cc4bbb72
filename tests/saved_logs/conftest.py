"""Nothing in this folder is ever edited, so its test keeps the import paths that it was written with."""

import sys

import services.commit
from events.log import export_reader
from services.commit import codec, tables

sys.modules["events.logreader"] = export_reader
sys.modules["services.journal"] = services.commit
sys.modules["services.journal.codec"] = codec
sys.modules["services.journal.tables"] = tables
