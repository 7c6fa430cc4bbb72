"""Runs a command apart from the machine: with no network, as root over its own namespaces and nothing else.

The command is the first process of its own PID namespace. So however it ends, the kernel kills all that it
started, and removes every namespace, link and rule that it made.
"""

import os
import shutil
import subprocess

from tests.browser.programs import install_from_debian
from tests.deploy import programs

UNSHARE = ("unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child")
PATH = f"{os.environ['PATH']}:/usr/sbin:/sbin"  # an ordinary user's lacks `ip` and `nft`

_PACKAGES = {"ip": "iproute2", "nft": "nftables"}


def obstacle():
    """Why this machine can't make the namespaces, or None if it can."""
    if not shutil.which("unshare"):
        return "separate hosts need Linux's namespaces, and its `unshare` command"
    tried = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True, check=False)
    return f"this user can't make namespaces: {tried.stderr.strip()}" if tried.returncode else None


def provide_programs():
    """Installs what is missing beforehand, since nothing can be downloaded from inside."""

    def missing():
        return [package for name, package in _PACKAGES.items() if not shutil.which(name, path=PATH)]

    install_from_debian(missing())
    assert not missing(), f"separate hosts need more programs (Debian: apt install {' '.join(missing())})"
    programs.folder()
