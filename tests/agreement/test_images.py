"""Every format and kind of image, in every mode and on several targets, gives what the reference gives."""
from image_matrix import check, covering_cases


def test_images_agree(tmp_path):
    assert check(covering_cases(), tmp_path) == []
