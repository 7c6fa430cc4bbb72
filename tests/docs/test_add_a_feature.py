"""Follows docs/add-a-feature.md in a copy of the source, and uses the result."""

import re
import shutil

import pytest

from tests.client import Client, refused
from tests.docs.pages import DOCS
from tests.processes import Api, croupier

GUIDE = (DOCS / "add-a-feature.md").read_text("utf-8")


def follow_the_guide(root):
    shutil.copytree(DOCS.parent / "services", root / "services")
    shutil.copytree(DOCS.parent / "clients/js/src", root / "clients/js/src")
    files = dict(re.findall(r"(?s)```python\n# (\S+)\n(.*?)```", GUIDE))
    assert {name.rpartition("/")[0] for name in files} == {"services/features/mottos"}
    (root / "services/features/mottos").mkdir()
    for name, source in files.items():
        (root / name).write_text(source)
    registry = root / "services/features/registry.py"
    for diff in re.findall(r"(?s)```diff\n(.*?)```", GUIDE):
        lines = diff.splitlines(keepends=True)
        before = "".join(line[1:] for line in lines if line[0] == " ")
        assert registry.read_text().count(before) == 1
        registry.write_text(registry.read_text().replace(before, "".join(line[1:] for line in lines)))


@pytest.mark.slow
def test_the_example_is_served_limited_and_backed_up(tmp_path, shared_redis, redis_url):
    follow_the_guide(tmp_path)
    env = {"PYTHONPATH": tmp_path}
    with Api(redis_url, env) as api:
        ann = Client(api.url).register()

        def set_motto(text):
            return ann.call("PUT", "/v1/me/motto", json={"text": text}).json()

        assert set_motto("Never fold") == ann.get(f"/v1/players/{ann.id}/motto") == {"text": "Never fold"}
        with refused(422, "invalid_request"):
            set_motto("x" * 81)
        with refused(429, "rate_limited"):
            for _ in range(1000):
                set_motto("Never fold")
    assert croupier("backup", tmp_path / "backups", "--redis-url", redis_url, env=env).returncode == 0
    with shared_redis.client() as redis:
        redis.flushall()
        assert croupier("restore", tmp_path / "backups", "--redis-url", redis_url, env=env).returncode == 0
        assert [redis.get(key) for key in redis.keys("*:motto:*")] == [b'{"text":"Never fold"}']


def test_the_examples_that_it_points_to_exist():
    named = re.findall(r"`(\w+/\w+\.py)`", GUIDE)
    assert len(named) > 8
    assert [name for name in named if not (DOCS.parent / "services/features" / name).exists()] == []
