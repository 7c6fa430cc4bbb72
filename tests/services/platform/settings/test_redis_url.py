import pytest

from services.platform.settings import Settings, StartupError, redis_url


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("redis://localhost", "redis://localhost"),
        ("redis://:hunter2@localhost:6380/3", "redis://localhost:6380/3"),
        ("rediss://me:hun%2Fter@2@[::1]:6380", "rediss://[::1]:6380"),
        ("redis://localhost/?password=hunter2&socket_timeout=3", "redis://localhost/"),
        ("unix:///my%20data/redis.sock?db=1", "unix:///my%20data/redis.sock"),
        ("unix://:hunter2@/data/redis.sock", "unix:///data/redis.sock"),
    ],
)
def test_a_sound_url_is_accepted_and_shown_without_its_password(url, shown):
    redis_url.check(Settings(redis_url=url))
    assert redis_url.redacted(url) == shown


@pytest.mark.parametrize("setting", ["redis_url", "queue_url"])
@pytest.mark.parametrize(
    "url",
    [
        "localhost:6379",
        "http://:hunter2@localhost",
        "redis://",
        "redis://:hunter2",
        "redis://:hunter2@a..b",
        "redis://:hunter2@localhost:99999",
        "redis://:hunter2@localhost/zero",
        "redis://:hunter2@[::1",
        "redis://me:hunter2/x@localhost",
        "redis://me:12/hunter2@localhost",
        "redis://me:12#hunter2@localhost",
        "redis://me:12?hunter2@localhost",
        "redis://localhost?pasword=hunter2",
        "redis://localhost?socket_timeout=hunter2",
        "unix://",
        "unix://data/redis.sock",
    ],
)
def test_a_malformed_url_is_refused_without_being_quoted(setting, url):
    with pytest.raises(StartupError, match="malformed") as refusal:
        redis_url.check(Settings(**{setting: url}))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("scheme", ["sentinel", "redis+sentinel", "rediss+sentinel"])
def test_a_sentinels_url_is_refused_as_such(scheme):
    with pytest.raises(StartupError, match="doesn't support Sentinel"):
        redis_url.check(Settings(redis_url=f"{scheme}://:hunter2@localhost:26379/primary"))
