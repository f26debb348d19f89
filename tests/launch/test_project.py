import subprocess

import pytest

from tersewire.addon.launch.project import repository_name


@pytest.mark.parametrize(
    ("origin", "name"),
    [
        ("", "my clone"),
        ("git@git.example:team/shop.git", "shop"),
        ("https://me:token@git.example/team/shop/?token=x", "shop"),
        ("/srv/shop/.git", "shop"),
    ],
)
def test_every_folder_of_a_repository_gives_its_name(tmp_path, monkeypatch, origin, name):
    subprocess.run(["git", "init", "-q", clone := tmp_path / "my clone"], check=True)
    (clone / "src").mkdir()
    monkeypatch.chdir(clone / "src")
    if origin:
        subprocess.run(["git", "remote", "add", "origin", origin], check=True)
    assert repository_name() == name


def test_outside_a_repository_there_is_no_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert repository_name() == ""
