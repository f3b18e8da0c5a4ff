"""Where each number came from, and whether it still holds."""

from hcts.provenance.crate import Content, write_crate
from hcts.provenance.output import check_output

__all__ = ["Content", "check_output", "write_crate"]
