from typing import Literal

import pytest

from robosoccer.core.errors import RobosoccerError
from robosoccer.core.settings import Settings, checked, overridden, read_toml


class Boots(Settings):
    stud_count: int = 6
    grip: float = 1.0
    sizes: tuple[int, ...] = ()
    colour: Literal["black", "white"] = "black"


class Kit(Settings):
    boots: Boots = Boots()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"boots": {"gripp": 2}}, "boots: unknown setting 'gripp'; did you mean 'grip'"),
        ({"boots": {"colour": "whit"}}, "unknown colour 'whit'; did you mean 'white'"),
        ({"boots": {"grip": float("nan")}}, "boots.grip: input should be a finite number"),
        ({"boots": {"grip": True}}, "grip must be a number, not true"),
        ({"boots": {"sizes": [40, True]}}, "sizes must be a number, not true"),
        ({"boots": {7: 1}}, "unknown setting '7'"),
        ({"boots": {"stud_count": 2.5}}, r"boots.stud_count: .*\(got 2.5\)"),
        ({"boots": {"grip": 1, "GRIP": 2}}, "'grip' is given twice"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(table, message):
    with pytest.raises(RobosoccerError, match=message) as error:
        checked(Kit, table)
    assert "\n" not in str(error.value)


def test_a_file_saved_on_windows_and_typed_in_capitals_reads_as_the_clean_one(tmp_path):
    path = tmp_path / "kit.toml"
    path.write_bytes('\ufeff[Boots]\r\nStud-Count = 8\r\ncolour = "WHITE"\r\n'.encode())
    assert checked(Kit, read_toml(path)) == Kit(boots=Boots(stud_count=8, colour="white"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a = 1".encode("utf-16"), "not UTF-8"),
        (b"a = ", "not valid TOML"),
        ("a = 1\nb\xa0= 2".encode(), r"not valid TOML.*line 2.*'b\\xa0= 2'"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "kit.toml").write_bytes(content)
    with pytest.raises(RobosoccerError, match=f"kit.toml is {cause}"):
        read_toml(tmp_path / "kit.toml")


def test_overrides_reach_into_tables_and_leave_the_original_alone():
    table = {"Boots": {"Grip": 1.0, "colour": "white"}}
    assert overridden(table, {"boots.grip": 2.0}) == {"boots": {"grip": 2.0, "colour": "white"}}
    assert table["Boots"]["Grip"] == 1.0


def test_one_item_needs_no_brackets():
    assert checked(Boots, {"sizes": 40}).sizes == (40,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[boots]\nsizes = " + "[" * 5000 + "]" * 5000, "'sizes' nests"),
        ("[boots]\nsizes = " + "[" * 20 + "]" * 20, "'boots' nests"),
        ("boots = " + "{a=" * 5000 + "1" + "}" * 5000, "nests"),
        ("[boots" + ".a" * 1200 + "]", "'boots' nests"),
        ("boots" + ".a" * 100_000 + " = 1", "'boots' nests"),
        ("#" * 17_000_000, "too large"),
        ("grip = " + "9" * 5000, "thousands of digits"),
    ],
    ids=["lists", "few lists", "tables", "header", "key", "size", "digits"],
)
def test_a_file_that_would_overflow_the_parser_gets_a_short_line(tmp_path, text, cause):
    (tmp_path / "kit.toml").write_text(text)
    with pytest.raises(RobosoccerError, match=f"kit.toml.* {cause}"):
        read_toml(tmp_path / "kit.toml")


def test_an_endless_dotted_key_is_refused():
    with pytest.raises(RobosoccerError, match="nests"):
        overridden({}, {"boots" + ".a" * 5000: 1})
