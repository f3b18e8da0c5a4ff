"""Where each number came from, and whether it still holds."""

from hcts.provenance.crate import Content, write_crate

__all__ = ["Content", "write_crate"]
