"""Joint counts of one column's bins with the bins of dozens of other columns at once.

A *tile* holds some 56 columns as one row of 512 bits per row of the table, a bit for each bin but the
commonest. Adding up the tile's rows that fall in one bin of another column gives that bin's counts against
the whole tile. The sums are kept as *planes*, one row of bits for each binary digit of the 512 counts, and
are updated by carry-save adders (the Harley-Seal method) at about two instructions a row.
"""

from typing import Any

import numpy as np

from hcts.clustering.lanes import ROW_BITS, ROW_BYTES, add_three, append_bit, load, store, zeros
from hcts.kernels import kernel

_BLOCK = 3072  # rows of a tile that are worked on together, while they stay in the processor's cache
_ROWS_IN_CACHE = 256
_RUN = 16  # rows in one round of the adders; lists are padded to it with the number of a row of zeros
_ONE, _TWO, _THREE = np.arange(1, 4, dtype=np.uint64)  # unsigned indices spare numba a test for negative ones


@kernel
def set_bits(codes: np.ndarray, positions: np.ndarray, tile: np.ndarray) -> None:
    """Fill a tile. Code 1 of column c sets bit `positions[c]`, code 2 the next, and so on.

    Bit p lies in byte p % 64 of a row, which is the order in which `read_counts` finds it quickest.
    """
    single = _aligned_rows(ROW_BITS + 1)  # a row without a bit, then one for each bit
    for position in range(ROW_BITS):
        single[position + 1, position % ROW_BYTES] = 1 << position // ROW_BYTES
    for start in range(0, len(tile), _ROWS_IN_CACHE):
        stop = min(start + _ROWS_IN_CACHE, len(tile))
        for row in range(start, stop):
            store(tile, row, zeros())
        for c in range(len(codes)):
            before = positions[c]
            for row in range(np.uint64(start), np.uint64(stop)):
                code = codes[c, row]
                bit = load(single, (before + code) * (code > 0))
                store(tile, row, add_three(load(tile, row), bit, zeros())[0])


@kernel
def list_rows(codes: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that hold each code from 1 to `widths[c]` of each column c, numbered within their block.

    Returns the lists end to end (by block, then column, then code) and where each starts.
    """
    blocks, total_width, widest = -(-codes.shape[1] // _BLOCK), 0, 0
    for width in widths:
        total_width, widest = total_width + width, max(widest, width)
    members = np.empty(codes.size + blocks * total_width * _RUN, np.uint16)
    starts = np.zeros(blocks * total_width + 1, np.int64)
    # Rows a little longer than a power of two, or they would all compete for the same place in the cache.
    found, filled = np.empty((widest + 1, _BLOCK + 2 * _RUN), np.uint16), np.zeros(widest + 1, np.uint32)
    done = 0
    for block in range(blocks):
        for c in range(len(codes)):
            column = codes[c, block * _BLOCK : (block + 1) * _BLOCK]
            for code in range(widest + 1):
                filled[code] = 0
            for row in range(len(column)):
                place = filled[column[row]]
                found[column[row], place], filled[column[row]] = row, place + 1
            for code in range(1, widths[c] + 1):
                count = np.int64(filled[code])
                padded = members[starts[done] : starts[done] + _padded(count)]
                for place in range(len(padded)):
                    padded[place] = found[code, place] if place < count else _BLOCK
                starts[done + 1] = starts[done] + len(padded)
                done += 1
    return members, starts


@kernel
def sum_rows(tile: np.ndarray, members: np.ndarray, starts: np.ndarray, planes: np.ndarray) -> None:
    """For each list of `list_rows`, add up those rows of the tile in `planes`: (lists, digits, ROW_BYTES)."""
    lists, digits = planes.shape[:2]
    sums = planes.reshape(lists * digits, ROW_BYTES)
    rows = _aligned_rows(_BLOCK + 1)
    sixteens, overflow = _aligned_rows(_BLOCK // _RUN), _aligned_rows(_BLOCK // _RUN**2)
    in_order = np.arange(_BLOCK // _RUN).astype(np.uint16)
    for block in range(-(-len(tile) // _BLOCK)):
        for row in range(min(_BLOCK, len(tile) - block * _BLOCK)):
            store(rows, row, load(tile, block * _BLOCK + row))
        for counter in range(lists):
            listed, lowest = block * lists + counter, counter * digits
            runs = _add_runs(rows, members, starts[listed], starts[listed + 1], sums, lowest, sixteens)
            for run in range(runs, _padded(runs)):
                store(sixteens, run, zeros())
            for run in range(_add_runs(sixteens, in_order, 0, _padded(runs), sums, lowest + 4, overflow)):
                carry = load(overflow, run)
                for plane in range(lowest + 8, lowest + digits):
                    total, carry = add_three(load(sums, plane), carry, zeros())
                    store(sums, plane, total)


@kernel
def read_counts(planes: np.ndarray, counts: np.ndarray) -> None:
    """The 512 counts that one list's planes hold, taken eight binary digits at a time."""
    octets = np.empty((8, ROW_BYTES), np.uint8)
    in_order = octets.reshape(ROW_BITS)
    for position in range(ROW_BITS):
        counts[position] = 0
    for lowest in range(0, len(planes), 8):
        for bit in range(8):
            digits = zeros()
            for plane in range(min(lowest + 8, len(planes)) - 1, lowest - 1, -1):
                digits = append_bit(digits, load(planes, plane), bit)
            store(octets, bit, digits)
        for position in range(ROW_BITS):
            counts[position] |= np.uint32(in_order[position]) << lowest


@kernel
def _add_runs(
    rows: np.ndarray,
    members: np.ndarray,
    start: int,
    stop: int,
    sums: np.ndarray,
    lowest: int,
    carries: np.ndarray,
) -> int:
    """Add `rows[members[start:stop]]` to four planes. Each run of 16 leaves a carry; returns how many."""

    def add_four(ones: Any, twos: Any, at: Any) -> Any:
        ones, first = add_three(ones, load(rows, members[at]), load(rows, members[at + _ONE]))
        ones, second = add_three(ones, load(rows, members[at + _TWO]), load(rows, members[at + _THREE]))
        twos, carry = add_three(twos, first, second)
        return ones, twos, carry

    ones, twos = load(sums, lowest), load(sums, lowest + 1)
    fours, eights = load(sums, lowest + 2), load(sums, lowest + 3)
    runs = (stop - start) // _RUN
    for run in range(runs):
        at = start + _RUN * run
        ones, twos, first = add_four(ones, twos, np.uint64(at))
        ones, twos, second = add_four(ones, twos, np.uint64(at + 4))
        fours, earlier = add_three(fours, first, second)
        ones, twos, first = add_four(ones, twos, np.uint64(at + 8))
        ones, twos, second = add_four(ones, twos, np.uint64(at + 12))
        fours, later = add_three(fours, first, second)
        eights, carry = add_three(eights, earlier, later)
        store(carries, run, carry)
    store(sums, lowest, ones)
    store(sums, lowest + 1, twos)
    store(sums, lowest + 2, fours)
    store(sums, lowest + 3, eights)
    return runs


@kernel
def _padded(count: int) -> int:
    return -(-count // _RUN) * _RUN


@kernel
def _aligned_rows(count: int) -> np.ndarray:
    """Rows of zeros, each on one cache line."""
    memory = np.zeros((count + 1) * ROW_BYTES, np.uint8)
    skipped = ROW_BYTES - np.int64(memory.ctypes.data) % ROW_BYTES
    return memory[skipped : skipped + count * ROW_BYTES].reshape(count, ROW_BYTES)
