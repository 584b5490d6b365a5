"""A binary min-heap in two arrays, for searches inside kernels. The caller keeps the size."""

from vw_runtime.core.jit import Floats, Ints, inlined


@inlined
def push(keys: Floats, items: Ints, size: int, key: float, item: int) -> int:
    """Returns the new size."""
    at = size
    while at > 0 and keys[(at - 1) >> 1] > key:
        parent = (at - 1) >> 1
        keys[at], items[at] = keys[parent], items[parent]
        at = parent
    keys[at], items[at] = key, item
    return size + 1


@inlined
def drop_first(keys: Floats, items: Ints, size: int) -> int:
    """Remove `items[0]`, the one with the least key. Returns the new size."""
    size -= 1
    key, item = keys[size], items[size]
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and keys[child + 1] < keys[child]:
            child += 1
        if keys[child] >= key:
            break
        keys[at], items[at] = keys[child], items[child]
        at = child
    keys[at], items[at] = key, item
    return size
