import numpy as np
import pytest
from PIL import Image
from stereostyle import StereoStyleError
from stereostyle.perception.download import vgg_weights
from stereostyle.settings import Judge


@pytest.fixture(scope="session")
def vgg_folder():
    try:
        return vgg_weights(Judge()).parent
    except StereoStyleError as error:
        pytest.skip(str(error))


@pytest.fixture
def painting(tmp_path):
    """Red and black stripes: like no bundled style."""
    y, x = np.mgrid[:128, :160]
    Image.fromarray((np.sin((x + y) / 3)[..., None] * [80, 10, 10] + [150, 20, 20]).astype(np.uint8)).save(
        tmp_path / "red.png"
    )
    return tmp_path / "red.png"
