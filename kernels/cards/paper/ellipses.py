"""Direct least-squares fitting of ellipses (Fitzgibbon, Pilu and Fisher 1999)."""

import numpy as np

# The inverse of the matrix that writes the constraint 4ac - b^2 = 1.
_INVERSE_CONSTRAINT = np.array([[0, 0, 0.5], [0, -1, 0], [0.5, 0, 0]])


def fit_ellipses(scatters: np.ndarray) -> np.ndarray:
    """The ellipse of least algebraic distance to each set of points: x, y, major, minor (full axes) and angle.

    ``scatters[i]`` is the sum of p p^T over set i, where p = (x^2, xy, y^2, x, y, 1). The linear terms are eliminated
    first, which leaves a 3 x 3 eigenproblem that stays stable when the points lie exactly on an ellipse. A set that
    no ellipse fits gives NaN.

    >>> turn = np.linspace(0, 4, 20)
    >>> x, y = 1 + 3 * np.cos(turn), 2 * np.sin(turn) + 5
    >>> terms = np.array([x * x, x * y, y * y, x, y, x**0])
    >>> fit_ellipses((terms @ terms.T)[None])[0, :4].round(3).tolist()
    [1.0, 5.0, 6.0, 4.0]
    """
    quadratic, mixed, linear = scatters[:, :3, :3], scatters[:, :3, 3:], scatters[:, 3:, 3:]
    to_linear = -np.linalg.solve(linear, mixed.transpose(0, 2, 1))
    vectors = np.linalg.eig(_INVERSE_CONSTRAINT @ (quadratic + mixed @ to_linear)).eigenvectors.real
    elliptic = np.argmax(4 * vectors[:, 0] * vectors[:, 2] - vectors[:, 1] ** 2, axis=1)
    vector = vectors[np.arange(len(vectors)), :, elliptic]
    vector = vector * np.where(vector[:, :1] < 0, -1, 1)
    (a, b, c), (d, e, f) = vector.T, np.einsum("nij,nj->in", to_linear, vector)

    with np.errstate(invalid="ignore", divide="ignore"):
        x, y = np.array([b * e - 2 * c * d, b * d - 2 * a * e]) / (4 * a * c - b * b)
        depth = -(f + (d * x + e * y) / 2)
        spread = np.hypot(a - c, b)
        major, minor = 2 * np.sqrt(2 * depth / np.array([a + c - spread, a + c + spread]))
    return np.column_stack([x, y, major, minor, np.arctan2(-b, c - a) / 2])


def stretch_ellipses(ellipses: np.ndarray, x_scale: float, y_scale: float) -> np.ndarray:
    """The same ellipses after each axis of the plane is scaled."""
    x, y, major, minor, angle = ellipses.T
    cos, sin = np.cos(angle), np.sin(angle)
    xx = x_scale**2 * ((major * cos) ** 2 + (minor * sin) ** 2)
    yy = y_scale**2 * ((major * sin) ** 2 + (minor * cos) ** 2)
    xy = x_scale * y_scale * (major**2 - minor**2) * cos * sin
    spread = np.hypot(xx - yy, 2 * xy)
    axes = np.sqrt(np.abs([xx + yy + spread, xx + yy - spread]) / 2)
    return np.column_stack([x * x_scale, y * y_scale, *axes, np.arctan2(2 * xy, xx - yy) / 2])
