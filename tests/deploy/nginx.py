"""nginx's container as a plain process."""

import grp
import os
import pwd
import re
from pathlib import Path, PurePath

from tests.deploy.name_server import SEARCH_DOMAINS

# Started by root, nginx drops to a group that not every system has.
_USER = f"user nobody {grp.getgrgid(pwd.getpwnam('nobody').pw_gid).gr_name};" if os.getuid() == 0 else ""


def mounted_by(service):
    """The texts of the files that a Compose service mounts, by their paths in the container."""
    files = (volume for volume in service["volumes"] if volume["type"] == "bind")
    return {volume["target"]: Path(volume["source"]).read_text() for volume in files}


def command(words, files, folder, name_server_port):
    """Puts the container's files, given as texts by their paths, in the folder. Returns its command."""
    resolv_conf = f"search {' '.join(SEARCH_DOMAINS)}\nnameserver 127.0.0.1:{name_server_port}\n"
    files = files | {"/etc/resolv.conf": resolv_conf}
    moved = {path: str(folder / PurePath(path).name) for path in files} | {"/tmp/": f"{folder}/"}

    def relocated(text):
        return re.sub("|".join(map(re.escape, moved)), lambda path: moved[path[0]], text)

    for path, text in files.items():
        (folder / PurePath(path).name).write_text(
            relocated(text).replace("daemon off;", f"daemon off; {_USER}")
        )
    return list(map(relocated, words))
