"""Reads a picture that someone sent. Nothing of it but its pixels comes out."""

import warnings
from io import BytesIO

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from PIL import Image, ImageOps, UnidentifiedImageError

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_MOST_MEGAPIXELS = 16
# Each row and column costs memory of its own, so a thin picture costs more than its pixels.
_LONGEST_SIDE = 20_000
# A JPEG is decoded once for each scan, and a real one has about ten.
_SCAN, _MOST_SCANS = b"\xff\xda", 100


def pixels_of(data: bytes, largest: tuple[int, int]) -> Image.Image:
    """Upright, on white, and no larger than that. Raises ValidationError with the reason."""
    picture = _decoded(data)
    picture.thumbnail(largest, Image.Resampling.LANCZOS)
    # A new image, so it has none of the file's metadata.
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(picture, mask=picture)
    return paper


def _decoded(data: bytes) -> Image.Image:
    too_large = ValidationError(
        _("That picture is over %(most)s megapixels. Choose a smaller one.")
        % {"most": _MOST_MEGAPIXELS}
    )
    too_long = ValidationError(
        _("That picture is over %(most)s pixels wide or high. Choose a smaller one.")
        % {"most": f"{_LONGEST_SIDE:,}"}
    )
    damaged = ValidationError(_("That picture is damaged or incomplete. Save it again."))
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture: Image.Image = Image.open(BytesIO(data), formats=_FORMATS)
        if picture.width * picture.height > _MOST_MEGAPIXELS * 1_000_000:
            raise too_large
        if max(picture.size) > _LONGEST_SIDE:
            raise too_long
        if picture.format in ("JPEG", "MPO") and data.count(_SCAN) > _MOST_SCANS:
            raise damaged
        picture = ImageOps.exif_transpose(picture)
        if picture.mode.startswith("I"):  # 16-bit gray, which `convert` would clip to white
            picture = picture.point(lambda level: level / 257)
        return picture.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise ValidationError(_("That file is not a PNG, JPEG, GIF or WebP picture.")) from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise damaged from None
