import pytest

from ripieno.reviews import unwritten


@pytest.fixture(autouse=True)
def nothing_written_at_exit(monkeypatch):
    monkeypatch.setattr(unwritten, "_reviewed", set())
