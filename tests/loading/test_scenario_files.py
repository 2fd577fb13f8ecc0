import pytest
from hypothesis import given

import balance
from balance import InputError
from balance.core.reading import parse_value, read_text
from tests.fuzzing import damaged, seeded
from tests.games.colony.readers.saves import colony, world, write

TEXT = '# Трудный город\nextends = "colony/town"\n[world]\ndifficulty = "Hard"\n'


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1251"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_ending(tmp_path, encoding, ending):
    path = write(tmp_path / "town.toml", TEXT.replace("\n", ending).encode(encoding))
    assert balance.load(path) == balance.load("colony/town", {"world.difficulty": "hard"})


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [
        ("難しい町、そして湾", "shift_jis"),
        ("難しい町、そして湾", "euc_jp"),
        ("困难的城镇", "gbk"),
        ("Трудный", "cp866"),
        ("zażółć ť", "cp1250"),
    ],
)
@pytest.mark.parametrize("start", [b"", b" ", b"\xef\xbb\xbf"])
def test_a_comment_may_be_in_any_code_page(tmp_path, comment, encoding, start):
    text = f'# {comment}\nextends = "colony/town"\nnights = 90\n\n[server]\nraid_difficulty = 7\n'
    assert balance.load(write(tmp_path / "town.toml", start + text.encode(encoding)))["nights"] == 90


@pytest.mark.parametrize(("comment", "encoding"), [("難しい町、そして湾", "shift_jis"), ("เมืองยาก", "cp874")])
@pytest.mark.parametrize("end", ["", " "])  # only an even number of bytes can pass for UTF-16
def test_a_single_line_with_such_a_comment_is_not_taken_for_utf_16(tmp_path, comment, encoding, end):
    path = write(tmp_path / "town.toml", f"nights = 50 # {comment}{end}".encode(encoding))
    assert balance.load(path)["nights"] == 50


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "cp1251"])
@pytest.mark.parametrize(
    "text",
    [
        "Enemy;HP\nТролль;700\n",
        "Enemy;HP\nЛютоволк;700\n",
        "Enemy;HP\nТРОЛЛЬ;700\n",
        "Enemy\tSpeed\tATK\tNotes\nГоблин\t397\t690\ttoo easy\nСлизень\t674\t853\ttoo easy\n",
    ],
)
def test_a_russian_line_may_follow_an_english_word(tmp_path, text, encoding):
    assert read_text(write(tmp_path / "patch.csv", text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["Łódź", "Town™", "⚔Keep", "é", "Şehir", "城", "🏰", "~{ab~}", "+AGE-"])
def test_unicode_is_never_taken_for_a_code_page(tmp_path, name, encoding):
    for text in (f'name = "{name}"', "nights = 5\n" * 30_000 + f"# {name}"):
        assert read_text(write(tmp_path / "town.toml", text.encode(encoding))) == text


@pytest.mark.parametrize("text", ['name = "Größe"', 'question = "Niño"\n', 'extends = "café.toml"\n'])
def test_western_accents_are_not_taken_for_russian(tmp_path, text):
    assert read_text(write(tmp_path / "town.toml", text.encode("cp1252"))) == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"#" * 2_000_001, "limit of 2 MB"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
        (b"a = " + b"[" * 40 + b"]" * 40, "nested too deeply"),
        (b"a." * 100_000 + b"a = 1", "nested too deeply"),
        (b"nights = " + b"9" * 5000, "not valid TOML"),
        (b'{"nights": 5}', "JSON"),
        (b"%PDF-1.7", "not a text file"),
        (b"\x1f\x8b\x08\0\0\0\0\0", "not a text file"),
        (TEXT.encode("utf-16")[:-1], "cut short"),
        (b'extends = "colony/to', "cut short"),
        (b"world.difficulty = hard", "Put text in quotes"),
        (b"players.fight = True", "lower case"),
        (b"server.guard_damage = 1,5", "decimal point"),
        (b'extends = "C:\\Users\\me"', "forward slashes"),
        (b'serverfile = "a.toml"', "Did you mean 'server_file'"),
        (b'sheets.monster = "a.csv"', "Did you mean 'sheets.monsters'"),
        (b'server_file = "gone.toml"', "there is no file"),
        (b"server_file = 3", "give a file's path"),
        (b'extends = "bad.toml"', "in a loop"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        balance.load(write(tmp_path / "bad.toml", content))


def test_a_path_is_relative_to_the_file_that_names_it_with_either_slash(tmp_path):
    write(tmp_path / "pack/config/server.toml", b"[combat]\nmaxRaiders = 30")
    write(tmp_path / "pack/base.toml", b"server_file = 'config\\server.toml'")
    assert (
        balance.load(write(tmp_path / "top.toml", b'extends = "pack/base.toml"'))["server.max_raiders"] == 30
    )


def test_another_extends_replaces_the_colony_and_keeps_what_was_set(tmp_path):
    saved = balance.load(world(tmp_path, colony(), difficulty=3), {"server.max_raiders": 30})
    town = balance.load(saved, {"extends": "colony/town"})
    assert town == balance.load("colony/town", {"server.max_raiders": 30})
    assert town.notes == ()
    assert balance.load(town, {"extends": tmp_path, "colony_id": 1}) == saved


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7", 7),
        ("true", True),
        ("Hard", "Hard"),
        ("[a, [1, b]]", ["a", [1, "b"]]),
        ("my file.csv", "my file.csv"),
    ],
)
def test_values_on_the_command_line(text, value):
    assert parse_value(text) == value


@seeded(200)
@given(data=damaged(TEXT.encode()) | damaged(TEXT.encode("utf-16")))
def test_a_damaged_file_is_read_or_refused(tmp_path, data):
    path = write(tmp_path / "town.toml", data)
    try:
        said = balance.load(path).name
    except InputError as error:
        said = str(error)
    assert "town" in said
