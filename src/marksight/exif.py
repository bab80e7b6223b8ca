"""What a photo's header says of its taking."""

from datetime import datetime

from PIL import Image
from PIL.ExifTags import IFD, Base


def taken(image: Image.Image, or_saved: bool = False) -> datetime:
    """With its offset, if the camera gave one. Raises `ValueError` if it gave no time.

    `or_saved` falls back on the time of saving, which a batch of exports shares.
    """
    tags = {**(own := image.getexif()), **own.get_ifd(IFD.Exif)}
    day, fraction, offset = (
        str(tags.get(tag) or "").strip("\0 :")
        for tag in (Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal)
    )
    day = (day or str(or_saved and tags.get(Base.DateTime))).replace(":", "-", 2)
    return datetime.fromisoformat(f"{day}.{fraction or 0}{offset}")
