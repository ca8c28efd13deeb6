from ichnos.kernels.gpr.depths import DEPTH_BANDS, depth_band


def test_a_loggerhead_band_holds_the_first_egg_to_two_deviations():
    band = depth_band("Caretta caretta")
    assert band.min_m < 0.36 - 2 * 0.07 < 0.36 + 2 * 0.07 < band.max_m < depth_band("Dermochelys coriacea").max_m


def test_with_no_known_species_every_turtle_is_covered():
    band = depth_band(None)
    assert all(band.min_m <= own.min_m and own.max_m <= band.max_m for own in DEPTH_BANDS.values())
    assert depth_band("Testudo graeca") == band
