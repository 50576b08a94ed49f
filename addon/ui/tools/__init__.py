"""The scene tools."""


def register() -> None:
    pass


def unregister() -> None:
    pass
