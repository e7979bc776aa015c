"""Real photos as the inputs of networks."""

import numpy as np
from check import REPOSITORY, SHARED, Array
from PIL import Image

PHOTOS = [
    SHARED / "images/rocket.jpg",
    REPOSITORY / "examples/coins.png",
    SHARED / "images/retina.jpg",
]
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)


def photos(count: int, height: int = 224, width: int = 224) -> Array:
    """[count, height, width, 3], normalised as for ImageNet."""
    pictures = [Image.open(path).convert("RGB").resize((width, height)) for path in PHOTOS[:count]]
    pixels = np.stack([np.asarray(picture) for picture in pictures]) / 255
    return np.asarray((pixels - IMAGENET_MEAN) / IMAGENET_DEVIATION, np.float32)
