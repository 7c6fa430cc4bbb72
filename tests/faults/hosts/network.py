"""Hosts as network namespaces, each with a link to one bridge. This process reaches them over that bridge."""

import json
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.processes import Process

_SUBNET = "10.0.0"
PLAYERS = f"{_SUBNET}.254"
"""The address of this process."""

# A packet from one host to another passes both chains. One to or from this process passes only one.
_RULES = """
table bridge faults {
    set parted { type ipv4_addr . ipv4_addr; }
    counter lost {}
    chain lossy {}
    chain filter {
        ip saddr . ip daddr @parted drop
        ip daddr . ip saddr @parted drop
        ether type ip jump lossy
    }
    chain arriving { type filter hook prerouting priority 0; jump filter; }
    chain leaving { type filter hook postrouting priority 0; jump filter; }
}
"""


class Host(Process):
    """A process that does nothing but keep a network namespace and a host name alive."""

    def __init__(self, number):
        super().__init__(["unshare", "--net", "--uts", "sleep", "infinity"])
        self.name, self.address = f"host-{number}", f"{_SUBNET}.{number}"

    def is_ready(self):
        return Path(f"/proc/{self.pid}/comm").read_text() == "sleep\n"

    def place(self, process):
        """Makes a process that has yet to start run on this host."""
        process.command[:0] = self._entering
        return process

    def connect(self):
        _run("ip", "link", "add", self.name, "type", "veth", "peer", "name", "eth0", "netns", self.pid)
        _run("ip", "link", "set", self.name, "master", "switch", "up")
        _run(*self._entering, "hostname", self.name)
        _run(*self._entering, "ip", "address", "add", f"{self.address}/24", "dev", "eth0")
        for link in "lo", "eth0":
            _run(*self._entering, "ip", "link", "set", link, "up")

    @property
    def _entering(self):
        return ["nsenter", f"--target={self.pid}", "--net", "--uts"]


class Network:
    def __init__(self, hosts):
        self.hosts = hosts

    @property
    def packets_lost(self):
        listed = json.loads(_run("nft", "--json", "list counter bridge faults lost"))
        return listed["nftables"][-1]["counter"]["packets"]

    @contextmanager
    def losing(self, percent):
        """Each host's link loses this share of its packets at random, in each direction."""
        _run("nft", f"add rule bridge faults lossy numgen random mod 100 < {percent} counter name lost drop")
        try:
            yield
        finally:
            _run("nft", "flush chain bridge faults lossy")

    @contextmanager
    def cut_off(self, host, *addresses):
        """Drops every packet between the host and these addresses. ARP still works, so nobody is told."""
        pairs = ", ".join(f"{host.address} . {address}" for address in addresses)
        _run("nft", f"add element bridge faults parted {{ {pairs} }}")
        try:
            yield
        finally:
            _run("nft", f"delete element bridge faults parted {{ {pairs} }}")


@contextmanager
def running(count):
    assert not _run("ip", "-oneline", "address"), "this needs a network namespace of its own: see sandbox.py"
    _run("ip", "link", "add", "switch", "type", "bridge")
    _run("ip", "address", "add", f"{PLAYERS}/24", "dev", "switch")
    for link in "lo", "switch":
        _run("ip", "link", "set", link, "up")
    _run("nft", "--file", "-", input=_RULES)
    with ExitStack() as stack:
        hosts = [stack.enter_context(Host(number + 1)) for number in range(count)]
        for host in hosts:
            host.connect()
        yield Network(hosts)


def _run(*command, input=""):
    return subprocess.check_output([str(word) for word in command], input=input, text=True)
