"""Arrays as pictures, in the colours of the IDE and of movies."""

import base64
import html
import struct
import zlib
from collections.abc import Callable
from ctypes import byref
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _records as records
from ._arrays import Array, address_of, element_of, make_plain, owning, to_numpy, to_shape, type_of
from ._errors import Error, checked, encode
from ._library import decode, quick, slow

SIDE = 400
FEW = 16  # up to so many elements are better read than drawn


def _encode_png(pixels: Array) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    height, width, _ = pixels.shape
    rows = b"".join(b"\0" + row.tobytes() for row in pixels)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def _embed(pixels: Array, style: str) -> str:
    data = base64.b64encode(_encode_png(pixels)).decode()
    return f'<img src="data:image/png;base64,{data}" style="{style}">'


@dataclass(frozen=True, eq=False)
class Picture:
    """A drawn array. A notebook shows it, with its caption and its colour bar."""

    pixels: Array = field(repr=False)  # height, width and RGBA
    caption: str
    range: tuple[float, float] | None  # of a heat map's colours
    _bar: Array | None = field(repr=False)

    def to_png(self) -> bytes:
        return _encode_png(self.pixels)

    def _repr_png_(self) -> bytes:
        return self.to_png()

    def _repr_html_(self) -> str:
        lines = [html.escape(self.caption), _embed(self.pixels, "margin: 4px 0; max-width: 100%")]
        if self.range and self._bar is not None:
            bar = _embed(self._bar, "display: inline; margin: 0; width: 160px; height: 10px")
            lines.append(f"{self.range[0]:.4g} {bar} {self.range[1]:.4g}")
        return _make_figure(*lines)


def _make_figure(*lines: str) -> str:
    rows = "".join(f"<div>{line}</div>" for line in lines)
    style = "display: inline-block; vertical-align: top; margin: 0 16px 8px 0"
    return f'<div style="{style}">{rows}</div>'


def _as_elements(value: object) -> tuple[Array, int, tuple[int, ...]]:
    """Memory, an AgogeType and a shape. A last axis of 2 to 4 is a vector or a pixel."""
    array = make_plain(value)
    if array.ndim > 2 and array.shape[-1] == 1:
        array = array[..., 0]
    if (
        array.ndim < 2
        or array.shape[-1] not in (2, 3, 4)
        or array.dtype.kind not in "iuf"
        or array.size <= FEW
    ):
        return array, type_of(array.dtype), array.shape
    scalar = records.Type.from_address(type_of(array.dtype)).scalar
    element = element_of(quick.agoge_type_number(scalar, array.shape[-1]))
    return element.hold(array), element.handle, array.shape[:-1]


def _wrap(elements: tuple[Array, int, tuple[int, ...]]) -> int:
    memory, handle, shape = elements
    return int(quick.agoge_array_wrap(handle, to_shape(shape), address_of(memory), None, None))


def _paint_bar(scale: records.Scale) -> Array:
    ramp = np.geomspace if scale.is_logarithmic else np.linspace
    with np.errstate(all="ignore"):
        values = ramp(scale.range.low, scale.range.high, 160)
    colours = np.array([quick.agoge_scale_get_colour(byref(scale), one) for one in values], "u4")
    channels: Array = colours[None, :, None] >> np.array([16, 8, 0, 24], "u4")
    return channels.astype("u1")


def _describe(caption: records.Caption, shape: tuple[int, ...]) -> list[str]:
    x, y = (f"{axis.low:.4g} to {axis.high:.4g}" for axis in caption.axes)
    view = records.VIEWS[caption.view]
    remarks = [decode(caption.part)] if caption.part and view in ("heat-map", "plot") else []
    if view == "plot":
        return [*remarks, f"values {y}"]
    if view == "points":
        return [f"x {x}", f"y {y}"]
    if len(shape) > 2:
        remarks.append(f"slice {'xyz'[caption.axis]}:{caption.slice}")
    return remarks + ["logarithmic"] * caption.scale.is_logarithmic


def name_array(name: str, array: Array) -> str:
    dtype = "struct" if array.dtype.names else array.dtype.name
    return f"{name} {dtype}{list(array.shape)}".lstrip()


def draw(array: object, view: str = "", *, over: object = None, name: str = "") -> Picture:
    """A picture of an array. `view` has the words of --view, such as "diverging,-1:1".

    `over` is an array to lay it over, and `name` heads the caption.
    """
    upper, lower = _as_elements(array), None if over is None else _as_elements(over)
    words = view if lower is None else f"{view},over:input"
    caption = records.Caption()
    with (
        owning(_wrap(upper)) as drawn,
        owning(_wrap(lower) if lower else 0) as under,
        owning(
            checked(slow.agoge_array_draw, drawn, under, encode(words), SIDE, byref(caption))
        ) as picture,
    ):
        pixels = to_numpy(picture)
    text = ", ".join([name_array(name, np.asarray(array)), *_describe(caption, upper[2])])
    if records.VIEWS[caption.view] != "heat-map":
        return Picture(pixels, text, None, None)
    ends = caption.scale.range.low, caption.scale.range.high
    return Picture(pixels, text, ends, _paint_bar(caption.scale))


def make_bundle(
    arrays: dict[str, Array], draw_named: Callable[[str], Picture], printed: str
) -> dict[str, Any]:
    """What a notebook shows for a result: all of it as HTML, and its first picture as a PNG."""
    bundle: dict[str, Any] = {}
    parts = [f"<pre>{html.escape(printed)}</pre>"] if printed else []
    for name, array in arrays.items():
        try:
            picture = draw_named(name) if array.size > FEW else None
            text = "" if picture else np.array2string(array)
        except Error as error:
            picture, text = None, error.message
        if picture:
            bundle.setdefault("image/png", base64.b64encode(picture.to_png()).decode())
            parts.append(picture._repr_html_())
        else:
            title = html.escape(name_array(name, array))
            parts.append(_make_figure(title, f"<pre>{html.escape(text)}</pre>"))
    return {**bundle, "text/html": "".join(parts)} if parts else {}
