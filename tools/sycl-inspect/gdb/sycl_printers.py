"""gdb's pretty printers for sycl::range, id, item, vec, marray, half and the accessors."""

from __future__ import annotations

import itertools
import re
from typing import Callable, Iterator

import gdb


def member(value: gdb.Value, *path: str) -> gdb.Value:
    """Follow members, which may belong to base classes."""
    for name in path:
        value = value[name]
    return value


def elements(array: gdb.Value) -> list[gdb.Value]:
    """List the elements of a plain array."""
    first, last = array.type.strip_typedefs().range()
    return [array[index] for index in range(first, last + 1)]


def numbers(index: gdb.Value) -> list[int]:
    """List the components of a range or an id."""
    return [int(each) for each in elements(index["values_"])]


def braced(parts: list[int] | list[gdb.Value]) -> str:
    """Spell a list as C++ does."""
    return "{" + ", ".join(str(part) for part in parts) + "}"


class Text:
    """A value that is shown on one line."""

    def __init__(self, text: str) -> None:
        self._text = text

    def to_string(self) -> str:
        """Give gdb the line."""
        return self._text


class Box:
    """The elements of an accessor: a box of `extent` inside an array of `array`."""

    def __init__(self, title: str, first: gdb.Value | None, extent: list[int], array: list[int]) -> None:
        self._title = title
        self._first = first
        self._extent = extent
        self._dimensions = [(length, array[index]) for index, length in enumerate(extent)]

    def to_string(self) -> str:
        """Give gdb the heading."""
        return self._title

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        """Give gdb the elements. It asks for no more than `set print elements` allows."""
        if self._first is None or int(self._first) == 0 or 0 in self._extent:
            return
        for position in itertools.count():
            offset, step, subscripts = 0, 1, ""
            for extent, array in reversed(self._dimensions):
                position, index = divmod(position, extent)  # noqa: PLW2901
                offset += index * step
                step *= array
                subscripts = f"[{index}]{subscripts}"
            if position != 0:
                return
            yield subscripts, self._first[offset]

    def display_hint(self) -> str | None:
        """Leave out the subscripts of one dimension."""
        return "array" if len(self._extent) == 1 else None


def print_index(name: str, value: gdb.Value) -> Text:
    """Show a range or an id."""
    return Text(name + braced(numbers(value)))


def print_item(name: str, value: gdb.Value) -> Text:
    """Show an item."""
    return Text(f"{name}{braced(numbers(value['id_']))} of {braced(numbers(value['range_']))}")


def print_lanes(name: str, value: gdb.Value) -> Text:
    """Show a vec or an marray, without the padding of a vec of three."""
    kind = value.type.strip_typedefs()
    count = int(str(kind.tag).rsplit(",", 1)[1].strip(" >UL"))
    return Text(f"{name}<{kind.template_argument(0)}, {count}>{braced(elements(value['elements_'])[:count])}")


def print_half(_name: str, value: gdb.Value) -> Text:
    """Show a half as its number."""
    return Text(str(value["value_"]))


def print_accessor(name: str, value: gdb.Value) -> Box:
    """Show an accessor or a host_accessor."""
    state = value["state_"]
    if "local_window" in str(state.type.strip_typedefs()):
        return print_local_accessor(name, value)
    extent, offset = numbers(state["extent"]), numbers(state["offset"])
    title = f"{name} of {braced(extent)}" + (f" at {braced(offset)}" if any(offset) else "")
    return Box(title, state["first"], extent, numbers(state["array"]))


def local_memory() -> gdb.Value | None:
    """Find the local memory of the work-group whose code the selected frame is in."""
    frame: gdb.Frame | None = gdb.selected_frame()
    while frame is not None:
        if "sycl::detail::host_kernel_entry" in (frame.name() or ""):
            return frame.read_var("group")["local_memory"]
        frame = frame.older()
    return None


def print_local_accessor(name: str, value: gdb.Value) -> Box:
    """Show a local_accessor, which has elements only within a kernel."""
    extent = numbers(member(value, "state_", "extent"))
    first = local_memory()
    if first is not None:
        address = int(first) + int(member(value, "state_", "request", "byte_offset"))
        first = gdb.Value(address).cast(value.type.strip_typedefs().template_argument(0).pointer())
    return Box(f"{name} of {braced(extent)}", first, extent, extent)


PRINTERS: dict[str, Callable[[str, gdb.Value], Text | Box]] = {
    "range": print_index,
    "id": print_index,
    "item": print_item,
    "vec": print_lanes,
    "marray": print_lanes,
    "half": print_half,
    "accessor": print_accessor,
    "host_accessor": print_accessor,
    "local_accessor": print_local_accessor,
}


def find_printer(value: gdb.Value) -> Text | Box | None:
    """Answer gdb's question of who prints a value."""
    if value.type.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    match = re.fullmatch(r"sycl::(\w+)(<.*>)?", value.type.strip_typedefs().unqualified().tag or "")
    if match is None or match[1] not in PRINTERS or value.is_optimized_out:
        return None
    return PRINTERS[match[1]](match[1], value)


gdb.pretty_printers.append(find_printer)
