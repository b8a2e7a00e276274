import atexit
import os
import shutil

import pytest

from undercroft import blender_addon
from undercroft.blender_addon.cli import exit_at_once

# These drive a real Blender, an engine or Node, or start process after process.
SLOW = (
    *("extension/", "engines/", "walk/", "cli/test_batches.py", "test_installing.py"),
    *("soak/test_fuzzing.py", "soak/test_limits.py", "soak/test_seeds.py"),
)


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="run the random tests for thousands of seeds")
    parser.addoption("--first-cases", action="store_true", help="run only the first case of each test")
    parser.addoption(
        "--pictures", help="folder for the screenshots that the window tests take (needs ImageMagick)"
    )


def pytest_configure(config):
    if config.args_source is pytest.Config.ArgsSource.TESTPATHS and not config.option.markexpr:
        config.option.markexpr = "not slow"
    # Many tests start a process, and each would compile every module again if no bytecode may be written.
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
        os.environ.setdefault("PYTHONPYCACHEPREFIX", str(config.rootpath / "build" / "bytecode"))


def pytest_generate_tests(metafunc):
    if mark := metafunc.definition.get_closest_marker("rounds"):
        metafunc.parametrize("seed", range(mark.args[metafunc.config.getoption("--soak")]))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if not config.getoption("--soak"):
        items[:] = [it for it in items if not it.get_closest_marker("soak")]
    if config.getoption("--first-cases"):
        firsts = {(it.path, it.originalname): it for it in reversed(items)}
        items[:] = [it for it in items if firsts[it.path, it.originalname] is it]
    for item in (it for it in items if it.nodeid.removeprefix("tests/").startswith(SLOW)):
        item.add_marker("slow")
    # The windows are slow and take every core.
    items.sort(key=lambda item: item.path.parent.name == "extension")


def pytest_sessionfinish(exitstatus):
    atexit.register(exit_at_once, int(exitstatus))


@pytest.fixture(scope="session")
def program():
    """Finds a program that not everyone has. Without it a test is skipped, or fails in CI."""

    def find(name):
        if not (path := shutil.which(name)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on the PATH")
        return path

    return find


@pytest.fixture
def addon():
    # Only here, so that the tests that need no Blender do not wait for it.
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    blender_addon.register()
    yield
    blender_addon.unregister()
