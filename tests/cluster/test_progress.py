import io

from rich.console import Console

from ichnos.cluster.progress import progress_bars


def test_a_log_file_gets_no_bars():
    with progress_bars(Console(file=io.StringIO(), force_terminal=False)) as progress:
        assert progress is None


def test_a_terminal_shows_the_label_as_text_and_the_count():
    screen = io.StringIO()
    with progress_bars(Console(file=screen, force_terminal=True, width=100, _environ={})) as progress:
        progress("Reading [bold] cards", 0, 40)
        progress("Reading [bold] cards", 32, 40)
    assert "Reading [bold] cards" in screen.getvalue()
    assert "32/40" in screen.getvalue()
