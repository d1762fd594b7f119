"""The architectures, by the names that `settings.SETTINGS` gives them."""

from . import mass
from .network import Architecture

ARCHITECTURES: dict[str, Architecture] = {
    "mass": mass.ARCHITECTURE,
    "mass-baseline": mass.ARCHITECTURE,
}
