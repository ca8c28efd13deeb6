"""Text that a spreadsheet would run as a formula is written behind an apostrophe, and read without it."""

import pyarrow as pa
import pyarrow.compute as pc

# Text that already starts with apostrophes gets one more, so that taking one off always gives it back.
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"


def defuse(texts: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(texts, f"^{_FORMULA}")).as_py():
        return texts
    return pc.replace_substring_regex(texts, f"^({_FORMULA})", r"'\1", max_replacements=1)


def restore(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(texts, f"^'({_FORMULA})", r"\1", max_replacements=1)
