"""Tells systemd when the service is ready, for a unit with `Type=notify`."""

import os
import socket

from services.serve.supervisor import note


def report_ready() -> None:
    """Does nothing unless systemd is waiting to be told."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            # A leading @ stands for the zero byte that begins an abstract socket's name.
            line.sendto(b"READY=1", f"\0{address[1:]}" if address.startswith("@") else address)
    except OSError as error:
        note(f"can't tell systemd that the service is ready: {error}")
