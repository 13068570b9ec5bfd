"""`polyseme reproduce berend2020`."""


def berend2020() -> None:
    raise NotImplementedError
