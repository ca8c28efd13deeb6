from ichnos.cluster import crash_notes
from ichnos.cluster.crash_notes import CrashNotes


def test_a_note_counts_only_for_a_later_run_of_the_same_step_even_with_the_same_process_id(tmp_path, monkeypatch):
    monkeypatch.setenv("ICHNOS_CACHE", str(tmp_path))
    with CrashNotes("Reading").under_way():
        assert CrashNotes("Reading").left_by_the_dead() == []
        monkeypatch.setattr(crash_notes, "_THIS_RUN", "later")
        assert len(CrashNotes("Reading").left_by_the_dead()) == 1
        assert CrashNotes("Matching").left_by_the_dead() == []
    assert CrashNotes("Reading").left_by_the_dead() == []
