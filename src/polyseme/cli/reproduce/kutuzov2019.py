"""`polyseme reproduce kutuzov2019`."""


def kutuzov2019() -> None:
    raise NotImplementedError
