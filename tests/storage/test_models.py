import pytest

from ichnos.storage.errors import InputError
from ichnos.storage.models import Model, read_model

MODEL = Model("north", {"default": {"weights": [0.1, -2.5]}}, {"d1": "nest"})


def test_a_model_reads_back_and_its_id_is_its_knowledge_alone(tmp_path):
    (tmp_path / "model.json").write_bytes(MODEL.to_json())
    assert read_model(tmp_path / "model.json") == MODEL
    assert Model("south", MODEL.parts).id == MODEL.id != Model("north", {}).id


@pytest.mark.parametrize(
    "text", [b"", b"[]", b"\x80\x04", b"[" * 10**5, MODEL.to_json().replace(b"2.5", b"3.5")], ids=len
)
def test_anything_else_is_refused(tmp_path, text):
    (tmp_path / "model.json").write_bytes(text)
    with pytest.raises(InputError, match="not a usable model"):
        read_model(tmp_path / "model.json")
