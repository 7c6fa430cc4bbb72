"""What `croupier serve` runs, and in which order."""

import os
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

from services.platform.processes.child_process import python
from services.platform.settings import Settings, redis_url
from services.serve import folders, listener, operator_token, redis_server, systemd
from services.serve.supervisor import Program, supervise


def run(
    settings: Settings,
    host: str,
    port: int,
    data_folder: Path,
    nodes: int,
    metrics_at: tuple[str, int] | None,
    *,
    show_token: bool,
) -> None:
    with ExitStack() as held:
        # We keep the socket and lend it to the API, so callers queue during a restart and aren't refused.
        public = held.enter_context(listener.bind(host, port))
        banner = [f"Croupier is ready at {listener.url(public)}"]
        banner += [f"  Friends on your network can open {url}" for url in listener.network_urls(public)]
        shared = {"listen": public}
        if metrics_at:
            shared["metrics"] = held.enter_context(listener.bind(*metrics_at, "--metrics-port"))
            banner.append(f"  Metrics: {listener.url(shared['metrics'])}/metrics")
        stages: list[list[Program]] = []
        env: dict[str, str] = {}

        if url := settings.redis_url:
            banner.append(f"  Redis: {redis_url.redacted(url)}")
        else:
            redis, url = held.enter_context(redis_server.prepare(data_folder))
            stages.append([redis])
            banner += [f"  Redis: {url}", f"  Data:  {data_folder}"]
            if not settings.archive_url:
                env["CROUPIER_ARCHIVE_URL"] = folders.make_archive(data_folder)

        operator = operator_token.arrange(settings, data_folder, listener.url(public), show=show_token)
        banner.append(f"  Operator: {operator.directions}")

        # Secrets go in the environment, since `ps` would show the arguments to any user.
        env[operator_token.VARIABLE] = operator.token
        env["CROUPIER_REDIS_URL"] = url
        env["CROUPIER_METRICS_PORT"] = ""  # we have bound that port, so no child may bind it
        sockets = held.enter_context(folders.for_sockets())

        def program(name: str, arguments: list[str], label: str | None, **lent: socket.socket) -> Program:
            """Each child is lent a socket at which the others can ask for its metrics."""
            lent["own_metrics"] = held.enter_context(socket.socket(socket.AF_UNIX))
            lent["own_metrics"].bind(str(sockets / (label or "1")))
            lent["own_metrics"].listen()
            flags = [f"--{use.replace('_', '-')}-fd={one.fileno()}" for use, one in lent.items()]
            return Program(
                name=name,
                command=python("services.cli", *arguments, *flags, *([f"--node={label}"] if label else [])),
                env=env,
                pass_fds=[one.fileno() for one in lent.values()],
                is_ready=lambda: "listen" not in lent or listener.is_ready(public),
            )

        api = ["api", "--port", str(port)]
        if nodes == 1:
            apis = [program("the API", api, None, **shared)]
        else:
            apis = [
                program(f"API node {number}", api, str(number), **shared) for number in range(1, nodes + 1)
            ]
        stages.append([*apis, program("the worker", ["worker"], "worker")])
        banner.append("Press Ctrl-C to stop.")

        def announce() -> None:
            if "CROUPIER_ARCHIVE_URL" in env:  # a copied data folder's Redis names the original's archive
                subprocess.run(python("services.serve.record_archive"), env=os.environ | env, check=False)
            print("\n".join(banner), flush=True)
            systemd.report_ready()

        supervise(stages, on_ready=announce)
