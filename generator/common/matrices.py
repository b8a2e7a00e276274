"""Matrices of four by four that move, turn and mirror."""

import math

import numpy as np

from .arrays import Floats
from .lattice import Lattice

# Copying it and setting single numbers is several times as fast as `np.eye` and `np.diag`.
_IDENTITY = np.eye(4)


def translation(x: float, y: float, z: float) -> Floats:
    """The matrix that moves by this offset."""
    matrix = _IDENTITY.copy()
    matrix[0, 3], matrix[1, 3], matrix[2, 3] = x, y, z
    return matrix


def scaling(x: float, y: float, z: float) -> Floats:
    """The matrix that scales by these factors."""
    matrix = _IDENTITY.copy()
    matrix[0, 0], matrix[1, 1], matrix[2, 2] = x, y, z
    return matrix


def transform_matrix(lattice: Lattice, transform: int) -> Floats:
    """The matrix of one of a lattice's turns and mirrors."""
    matrix = turn_about_z(math.tau * transform / lattice.walls)
    matrix[:2, 0] *= -1 if transform >= lattice.walls else 1
    return matrix


def turn_about_z(angle: float) -> Floats:
    """The matrix that turns counterclockwise by an angle in radians."""
    cosine, sine, matrix = round(math.cos(angle), 15), round(math.sin(angle), 15), _IDENTITY.copy()
    matrix[0, 0], matrix[0, 1], matrix[1, 0], matrix[1, 1] = cosine, -sine, sine, cosine
    return matrix
