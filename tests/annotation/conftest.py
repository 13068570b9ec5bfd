import shutil
from contextlib import ExitStack, closing

import bank_lines
import pytest

from polyseme.annotation.project import Project
from polyseme.annotation.store import Store


@pytest.fixture(scope="package")
def pristine(tmp_path_factory, private_cache):
    return bank_lines.write_project(tmp_path_factory.mktemp("project") / "banks.polyseme")


@pytest.fixture
def copy_of(tmp_path, en_small):
    """Opens a copy of a project's file, which does not wait for the disk."""
    with ExitStack() as stack:

        def open_copy(path, name):
            store = stack.enter_context(closing(Store(shutil.copy(path, tmp_path / name))))
            with store.reading() as db:
                db.executescript("PRAGMA synchronous = OFF")
            return Project(store, en_small)

        yield open_copy


@pytest.fixture
def project(pristine, copy_of):
    """Its one word, "bank", has the id 1, and its 60 lines the ids 1 to 60."""
    return copy_of(pristine, pristine.name)


@pytest.fixture
def other(pristine, copy_of):
    """A colleague's copy of the `project`."""
    return copy_of(pristine, "other.polyseme")
