import pytest


@pytest.fixture(autouse=True)
def with_addon(addon):
    pass
