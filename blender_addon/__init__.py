"""Undercroft inside Blender. Its operators and `register` and `unregister` are public; its modules are not.

Importing this package does not load bpy, so that the command line starts quickly when it needs no Blender.
"""

__all__ = ["register", "unregister"]


def register() -> None:
    from .registration import register_all

    register_all()


def unregister() -> None:
    from .registration import unregister_all

    unregister_all()
