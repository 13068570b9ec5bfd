import shutil
from contextlib import closing

import bank_lines
import pytest

from polyseme.annotation.project import Project
from polyseme.annotation.store import Store


@pytest.fixture(scope="package")
def pristine(tmp_path_factory, private_cache):
    return bank_lines.write_project(tmp_path_factory.mktemp("project") / "banks.polyseme")


@pytest.fixture
def project(pristine, tmp_path, en_small):
    """Its one word, "bank", has the id 1, and its 60 lines the ids 1 to 60."""
    with closing(Store(shutil.copy(pristine, tmp_path / pristine.name))) as store:
        yield Project(store, en_small)
