"""The architectures, by the names that `settings.SETTINGS` gives them."""

from . import cnn, mass, svm
from .network import Architecture

ARCHITECTURES: dict[str, Architecture] = {
    "mass": mass.ARCHITECTURE,
    "mass-baseline": mass.ARCHITECTURE,
    "svm": svm.ARCHITECTURE,
    "cnn": cnn.ARCHITECTURE,
}
