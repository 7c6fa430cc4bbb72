"""Places for an archive, a folder or a real S3 server, and the means to tamper with them.

archive = request.getfixturevalue("folder")  # or "bucket"
Worker(redis.url, archive.env)
archive.write(archive.names()[0], b"junk")
"""

import json
import re
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

import httpx
from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from tests.deploy import programs
from tests.faults.proxy import Proxy
from tests.processes import Process, free_port

KEYS = {"AWS_ACCESS_KEY_ID": "croupier", "AWS_SECRET_ACCESS_KEY": "a-secret-for-tests"}
ACTIONS = ("s3:GetObject", "s3:PutObject", "s3:ListBucket")
_BUCKET = "cards"
_MANUAL = Path(__file__).parents[1] / "docs/archive.md"


def key_without(action):
    """The id of a key that has the manual's policy, less any one action. Its secret is the usual one."""
    return f"without-{action}".replace(":", "-")


def _write_limited_keys(folder):
    """Writes SeaweedFS's files of users and policies for `key_without`. Gives the options that name them."""
    manual = re.search(r"```json\n(.*?)```", _MANUAL.read_text(), re.DOTALL)[1]
    manual = manual.replace("BUCKET", _BUCKET).replace("PREFIX/", "")
    users, policies = [], []
    for action in (*ACTIONS, "nothing"):
        key = key_without(action)
        credentials = {"accessKey": key, "secretKey": KEYS["AWS_SECRET_ACCESS_KEY"]}
        users.append({"name": key, "credentials": [credentials], "policyNames": [key]})
        policy = json.loads(manual)
        for statement in policy["Statement"]:
            statement["Action"] = [allowed for allowed in statement["Action"] if allowed != action]
        policies.append({"name": key, "document": policy})
    (folder / "users.json").write_text(json.dumps({"identities": users}))
    (folder / "iam.json").write_text(json.dumps({"policy": {"defaultEffect": "Deny"}, "policies": policies}))
    return {"s3.config": folder / "users.json", "s3.iam.config": folder / "iam.json"}


class Archive:
    def __init__(self, url, objects, env=None):
        self.url, self._objects = url, objects
        self.credentials = env or {}
        self.env = {"CROUPIER_ARCHIVE_URL": url, **self.credentials}

    def names(self, containing=""):
        return sorted(
            found["path"] for found in self._objects.list().collect() if containing in found["path"]
        )

    def read(self, name):
        return bytes(self._objects.get(name).bytes())

    def write(self, name, data):
        self._objects.put(name, data)

    def delete(self, name):
        self._objects.delete(name)


class Folder(Archive):
    def __init__(self, path):
        self.path = path
        super().__init__(path.as_uri(), LocalStore(path, mkdir=True))

    @contextmanager
    def cut_off(self):
        away = self.path.rename(self.path.with_name("away"))
        try:
            yield
        finally:
            away.rename(self.path)


class Bucket(Archive):
    """A new prefix. What is under test reaches it through a proxy."""

    def __init__(self, server, proxy):
        self._proxy, prefix = proxy, token_hex(4)
        env = KEYS | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{proxy.port}"}
        super().__init__(f"s3://{_BUCKET}/{prefix}", server.objects(prefix), env)

    @contextmanager
    def cut_off(self):
        """Requests arrive and take effect, and then the line goes dead."""
        self._proxy.losing = lambda reply: True
        try:
            yield
        finally:
            self._proxy.losing = lambda reply: False


class S3Server(Process):
    """SeaweedFS, on loopback."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        parts = ("master", "volume", "filer", "s3")
        ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
        self._sockets = [
            Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock") for part in parts
        ]
        self.port, self._filer_port = ports["s3.port"], ports["filer.port"]
        options = ports | {
            "ip": "127.0.0.1",
            "dir": folder,
            "s3": "true",
            **_write_limited_keys(folder),
            "s3.port.iceberg": 0,
            "s3.localSocket": "s3.sock",
            "filer.localSocket": "filer.sock",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
        }
        flags = (f"-{name}={value}" for name, value in options.items())
        super().__init__([programs.folder() / "weed", "server", *flags], KEYS, folder)

    def __exit__(self, *_):
        super().__exit__()
        for socket in self._sockets:
            socket.unlink(missing_ok=True)

    def objects(self, prefix=None):
        config = {name.lower(): value for name, value in KEYS.items()}
        return S3Store(
            _BUCKET,
            prefix=prefix,
            config=config | {"endpoint": f"http://127.0.0.1:{self.port}"},
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )

    def is_ready(self):
        with suppress(httpx.TransportError, BaseError, OSError):
            httpx.post(
                f"http://127.0.0.1:{self._filer_port}/buckets/{_BUCKET}/", trust_env=False, verify=False
            )
            # It takes the first object at once, and no other until it has been up for 15 s.
            return all(self.objects().put(name, b"ready") for name in ("first", "second"))
        return False

    @contextmanager
    def bucket(self):
        with Proxy(self.port) as proxy:
            yield Bucket(self, proxy)
