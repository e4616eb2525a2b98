import pytest
from hypothesis import HealthCheck, settings

# The same examples on every run, however slow the machine.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def spare_home(tmp_path_factory):
    """A command that is given no home must not meet the developer's own models and cases."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FALLAX_HOME", str(tmp_path_factory.mktemp("spare-home")))
        yield
