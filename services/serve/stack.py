"""What `croupier serve` runs, and in which order."""

from contextlib import ExitStack
from pathlib import Path

from services.runtime import redis_url
from services.runtime.settings import Settings
from services.serve import archive_folder, listener, redis_server
from services.serve.child_process import python
from services.serve.supervisor import Program, supervise


def run(settings: Settings, host: str, port: int, data_folder: Path, nodes: int) -> None:
    with ExitStack() as held:
        # We keep the socket and lend it to the API, so callers queue during a restart and aren't refused.
        door = held.enter_context(listener.bind(host, port))
        banner = [f"Croupier is ready at {listener.url(door)}"]
        banner += [f"  Friends on your network can open {url}" for url in listener.network_urls(door)]
        stages: list[list[Program]] = []
        env: dict[str, str] = {}

        if url := settings.redis_url:
            banner.append(f"  Redis: {redis_url.redacted(url)}")
        else:
            redis, url = held.enter_context(redis_server.prepare(data_folder))
            stages.append([redis])
            banner += [f"  Redis: {url}", f"  Data:  {data_folder}"]
            if not settings.archive_url:
                env["CROUPIER_ARCHIVE_URL"] = archive_folder.prepare(data_folder)

        # Not in the arguments, where any user's `ps` would show its password.
        env["CROUPIER_REDIS_URL"] = url
        api = "services.cli", "api", "--port", str(port), "--listen-fd", str(door.fileno())
        apis = [
            Program(
                name="the API" if nodes == 1 else f"API node {number}",
                command=python(*api, *(["--node", str(number)] if nodes > 1 else [])),
                env=env,
                pass_fds=[door.fileno()],
                is_ready=lambda: listener.is_ready(door),
            )
            for number in range(1, nodes + 1)
        ]
        worker = Program(name="the worker", command=python("services.cli", "worker"), env=env)
        stages.append([*apis, worker])
        banner.append("Press Ctrl-C to stop.")

        def announce() -> None:
            if "CROUPIER_ARCHIVE_URL" in env:
                archive_folder.record(env)
            print("\n".join(banner), flush=True)

        supervise(stages, on_ready=announce)
