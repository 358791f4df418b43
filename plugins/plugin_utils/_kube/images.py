"""The names of container images."""

from __future__ import annotations


def tag_of(image: str) -> str:
    """Return an image's tag, which is neither its registry's port nor its digest. Empty if it has none."""
    return image.partition("@")[0].rpartition("/")[2].partition(":")[2]
