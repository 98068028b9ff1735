"""Which folders `--profile` takes."""

import contextlib
import sqlite3

import pytest

from gpulens._browser.profile import ADAPTER_PAGE, MARKER, claim_profile
from gpulens._errors import InputError


def write_rows(path, table, columns, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE {table} ({columns})")
        database.executemany(f"INSERT INTO {table} VALUES (?, ?)", enumerate(rows, 1))


def browse(folder, history, cookie):
    write_rows(folder / "Default" / "History", "urls", "id, url", history)
    write_rows(folder / "Default" / "Cookies", "cookies", "id, encrypted_value", [cookie])
    (folder / "Local State").write_text("{}")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("given", ["chrome", "chrome/Default", "chrome/Profile 2", "link", "."])
def test_a_profile_of_an_ordinary_chrome_is_left_untouched(tmp_path, given):
    # GPU Lens was once run on it, which does not make it GPU Lens's.
    browse(tmp_path / "chrome", ["https://a.test/", ADAPTER_PAGE], b"v10cookie")
    (tmp_path / "link").symlink_to(tmp_path / "chrome" / "Default")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"left untouched.*use `cdp`"):
        claim_profile(tmp_path / given)
    assert contents(tmp_path) == before


def test_a_new_folder_is_taken_again_once_the_browser_has_filled_it(tmp_path):
    folder = tmp_path / "new" / "kept #1?"
    claim_profile(folder)
    browse(folder, [], b"v10cookie")
    claim_profile(folder)
    assert (folder / MARKER).is_file()


def test_an_unmarked_profile_that_gpu_lens_made_is_known_by_its_history(tmp_path):
    browse(tmp_path, [ADAPTER_PAGE, "https://a.test/"], b"v10cookie")
    claim_profile(tmp_path)
    assert (tmp_path / MARKER).is_file()


def test_our_own_profile_is_refused_once_a_browser_with_a_keyring_has_logged_in(tmp_path):
    claim_profile(tmp_path)
    browse(tmp_path, [ADAPTER_PAGE], b"v11cookie")
    with pytest.raises(InputError, match="has been used by an ordinary browser"):
        claim_profile(tmp_path)


def test_a_file_is_no_folder_for_a_profile(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot keep a profile"):
        claim_profile(tmp_path / "file")
