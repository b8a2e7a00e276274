"""Running the command line as a process of its own."""

import subprocess
import sys

MAIN = "import sys; from undercroft.blender_addon.cli import main; sys.exit(main())"


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, **{"timeout": 120, **options}
    )


def undercroft(*arguments, before="", **options):
    """`before` is Python code to run first."""
    return run(sys.executable, "-c", before + MAIN, *arguments, **options)
