import pytest

from ichnos.kernels.cards.paper import starter_part
from ichnos.kernels.cards.paper.templates import Database
from ichnos.storage.errors import InputError
from ichnos.storage.template_xml import read_template_xml, templates_to_xml

BY_HAND = """<templates><template species="ship rat" leg="left front">
  <pad area_mm2="6"/>
  <toe distance_mm="7" angle_deg="90" area_mm2="2"/>
  <toe distance_mm="6" angle_deg="-90" area_mm2="1"/>
  <toe distance_mm="8" angle_deg="0" area_mm2="3"/>
</template></templates>"""


def read(tmp_path, text):
    (tmp_path / "templates.xml").write_text(text, encoding="utf-8")
    return read_template_xml(tmp_path / "templates.xml")


def test_templates_come_back_as_they_were(tmp_path):
    assert read(tmp_path, templates_to_xml(starter_part()).decode()) == starter_part()


def test_templates_measured_by_hand_are_read(tmp_path):
    (template,) = Database.from_part(read(tmp_path, BY_HAND)).templates
    assert (template.species, template.foot, template.width_mm) == ("Rattus rattus", "left fore", 13)
    assert template.distances_mm == pytest.approx([6, 8, 7])
    assert template.areas_mm2 == pytest.approx([6, 1, 3, 2], rel=0.01)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</templates>", "", "no element found"),
        (BY_HAND, "<html/>", "no <template>"),
        ("left front", "tail", "template 1: it needs a species, and a leg"),
        ('<pad area_mm2="6"/>', "", "needs one <pad>"),
        ('area_mm2="2"', 'area_mm2="nan"', "<toe> needs area_mm2"),
        ('distance_mm="7"', "", "<toe> needs distance_mm"),
        ('distance_mm="7" angle_deg="90"', 'distance_mm="8" angle_deg="0"', "one place"),
        ("<templates>", '<templates threshold="7">', "needs threshold"),
    ],
)
def test_bad_xml_is_refused_with_its_cause(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, BY_HAND.replace(old, new))
