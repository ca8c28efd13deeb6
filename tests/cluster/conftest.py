import sys
from pathlib import Path

import cloudpickle
import pytest
import yaml

SLURM_EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "slurm.yaml"


@pytest.fixture(autouse=True)
def tasks_travel_by_value(request):
    """Workers cannot import a test module, so its functions are sent whole."""
    module = sys.modules[request.module.__name__]
    cloudpickle.register_pickle_by_value(module)
    yield
    cloudpickle.unregister_pickle_by_value(module)


@pytest.fixture
def slurm_file(slurm, tmp_path, monkeypatch):
    """Writes the documented Slurm file, cut down to one core on loopback, with any further changes."""
    monkeypatch.chdir(tmp_path)

    def write(**changes):
        document = yaml.safe_load(SLURM_EXAMPLE.read_bytes())
        folders = {"log-directory": "logs", "shared-temp-directory": "shared folder"}
        document["jobqueue"]["slurm"] |= {"jobs": 1, "cores": 1, "interface": "lo", **folders, **changes}
        (tmp_path / "slurm.yaml").write_text(yaml.safe_dump(document))
        return tmp_path / "slurm.yaml"

    return write
