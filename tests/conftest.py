import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def test_data():
    """Other people's files, which the project cannot hold."""
    folder = os.environ.get("STEREOSTYLE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("STEREOSTYLE_TEST_DATA does not name the test data folder")
    return Path(folder)
