"""How deep each sea turtle's clutch lies."""

from ichnos.kernels.gpr.records import DepthBand

# Depths to the top of the clutch, which gives the first echo. A loggerhead's first egg lies at 36 ± 7 cm; the larger
# green and leatherback dig about twice as deep, and the small ridleys and hawksbill less. The bands are generous,
# because sand builds up or washes away after laying, and a depth from radar is good to about a fifth.
DEPTH_BANDS = {
    "Caretta caretta": DepthBand(0.18, 0.76),
    "Chelonia mydas": DepthBand(0.30, 1.05),
    "Dermochelys coriacea": DepthBand(0.35, 1.10),
    "Eretmochelys imbricata": DepthBand(0.12, 0.60),
    "Lepidochelys kempii": DepthBand(0.12, 0.60),
    "Lepidochelys olivacea": DepthBand(0.12, 0.60),
    "Natator depressus": DepthBand(0.18, 0.80),
}
ANY_TURTLE = DepthBand(min(b.min_m for b in DEPTH_BANDS.values()), max(b.max_m for b in DEPTH_BANDS.values()))


def depth_band(species: str | None) -> DepthBand:
    """The depths to search for a species, by scientific name. With no name, or an unknown one, every turtle's.

    >>> depth_band("Caretta caretta")
    DepthBand(min_m=0.18, max_m=0.76)
    """
    return DEPTH_BANDS.get(species or "", ANY_TURTLE)
