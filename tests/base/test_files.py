import os

from polyseme.base.files import staged


def test_a_folder_takes_the_place_of_an_empty_one_as_windows_allows(tmp_path, monkeypatch):
    def rename_as_windows(source, destination):
        if destination.is_dir():
            raise PermissionError(13, "Access is denied")
        os.rename(source, destination)

    monkeypatch.setattr(os, "replace", rename_as_windows)
    (folder := tmp_path / "model").mkdir()
    with staged(folder) as scratch:
        scratch.mkdir()
        (scratch / "vectors").write_text("done")
    assert (folder / "vectors").read_text() == "done"
