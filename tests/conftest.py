"""Two profiles: `default` is quick and derandomised, `thorough` is 20 times larger."""

import pytest
from hypothesis import HealthCheck, settings

EXAMPLES = 50
THOROUGH_FACTOR = 20

settings.register_profile(
    "default",
    max_examples=EXAMPLES,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile(
    "thorough",
    settings.get_profile("default"),
    max_examples=EXAMPLES * THOROUGH_FACTOR,
    derandomize=False,
    print_blob=True,
)


def pytest_addoption(parser):
    parser.addoption("--profile", choices=["default", "thorough"], default="default")


def pytest_configure(config):
    settings.load_profile(config.getoption("--profile"))


def pytest_collection_modifyitems(config, items):
    if config.getoption("--profile") == "default":
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]


@pytest.fixture(scope="session")
def effort(pytestconfig):
    """The factor on seeds and runs, for tests that Hypothesis does not drive."""
    return THOROUGH_FACTOR if pytestconfig.getoption("--profile") == "thorough" else 1
