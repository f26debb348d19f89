"""A plan's levels, in each kind of store."""

from tersewire.addon.store.figures import EVERYONE, Batch
from tersewire.addon.store.levels import Level

NOW = 1_800_000_000


def level(principal="ann", resets_at=NOW + 60, used=12.5, at=NOW - 10.0):
    return Level(principal, "claude-1", "5h", resets_at, used, "c", "shop", "m", at, at, calls=1, output=0.25)


def test_writers_add_to_one_row_and_a_reader_gets_open_windows_with_their_history(store):
    earlier = [level(resets_at=NOW - hours * 3600) for hours in (1, 6)]
    store.figures.add(Batch(levels=[level(), level(at=NOW - 5.5), *earlier, level("bob", NOW - 60)]))
    store.figures.add(Batch(levels=[level(at=NOW - 20.0)]))
    whole = level()._replace(first_at=NOW - 20, last_at=NOW - 5.5, calls=3, output=0.75)
    assert store.figures.levels(EVERYONE, NOW) == [whole]
    assert store.figures.levels("ann", NOW, history=2) == [whole, earlier[0]]
    assert store.figures.levels("bob", NOW, history=9) == []

    store.figures.tidy(NOW, NOW - 2 * 3600, NOW, 0)
    assert store.figures.levels("ann", NOW, history=9) == [whole, earlier[0]]
    store.figures.purge()
    assert store.figures.levels(EVERYONE, 0) == []
