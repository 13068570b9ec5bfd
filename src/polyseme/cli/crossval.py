"""`polyseme crossval`."""


def crossval() -> None:
    raise NotImplementedError
