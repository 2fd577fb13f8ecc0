import datetime as dt
import io
import re
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import balance
from balance import InputError
from balance.games.kingdom.readers.reader import TABLES, TableReader
from tests.fuzzing import damaged, seeded
from tests.games.colony.readers.saves import write

SAMPLES = Path(__file__).parent / "data/sheets"
PATCH = {"troll.hp": 700, "dire_wolf.atk": 10, "dire_wolf.speed": 1.2, "siege_beast.hp": 1200}
ROWS = [
    ["Monster", "HP", "ATK", "Speed"],
    ["Troll", 700],
    ["Dire Wolf", None, 10, 1.2],
    ["siege_beast", 1200],
]


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def patched():
    return balance.load("kingdom", {"monsters": PATCH})


@pytest.fixture
def load(tmp_path):
    def load(content, table="monsters", **overrides):
        path = write(tmp_path / "patch.csv", content.encode() if isinstance(content, str) else content)
        return balance.load("kingdom", {f"sheets.{table}": path} | overrides)

    return load


@pytest.mark.parametrize("name", ["monsters-clean.csv", "monsters-excel-eu.csv", "monsters-ru-cp1251.csv"])
def test_samples(name, patched):
    scenario = balance.load("kingdom", {"sheets.monsters": SAMPLES / name})
    assert scenario == patched == balance.load(SAMPLES / name)
    assert scenario.origins["monsters.troll.hp"].endswith(name)
    assert ("column E (Notes) is no stat" in " ".join(scenario.notes)) == ("excel" in name)


@pytest.mark.parametrize("name", ["monsters-excel-eu.csv", "monsters-ru-cp1251.csv"])
def test_a_sheet_that_is_rewritten_with_tuned_values_gives_them(name, patched, load):
    tuned = {"monsters.dire_wolf.speed": 1.4, "monsters.goblin_shaman.heal.amount": 33}
    scenario = balance.load("kingdom", {"sheets.monsters": SAMPLES / name})
    [content] = TableReader("monsters").rewrite(scenario, tuned).values()
    assert load(content) == patched.changed(tuned)


def test_an_unknown_monster_is_refused_with_its_row():
    with pytest.raises(InputError, match=r"row 2, column A .*'trol'. Did you mean 'troll'"):
        balance.load("kingdom", {"sheets.monsters": SAMPLES / "bad-unknown-monster.csv"})


@pytest.mark.parametrize(
    ("table", "content", "key", "value"),
    [
        ("monsters", 'monster,hp,speed\ntroll,"1,200",0.7', "troll.hp", 1200),
        ("monsters", "monster;hp;speed\ntroll;1.200;0,7", "troll.hp", 1200),
        ("monsters", "monster,hp,atk\ngoblin,90,5,\ntroll,700,10,", "troll.atk", 10),
        ("monsters", "monster;hp\ntroll;1.200,5", "troll.hp", 1200.5),
        ("monsters", "monster\thp\ntroll\t1'200", "troll.hp", 1200),
        ("monsters", "monster\tspeed\ntroll\t1,125", "troll.speed", 1.125),
        ("monsters", "sep=;\nHP;Имя\n700;ТЕМНЫЙ культист", "dark_cultist.hp", 700),
        ("monsters", "No,Who,Vision (tiles)\n1,Troll,9\nNo,Who,Vision (tiles)\n,Total,9", "troll.sight", 9),
        ("monsters", "monster,Местность появления\ntroll,Болото", "troll.terrain", "swamp"),
        ("monsters", "monster,terrain\ntroll,None", "troll.terrain", None),
        ("monsters", "monster,last_stand.below\nsand_guardian,35%", "sand_guardian.last_stand.below", 0.35),
        ("monsters", "monster,based on,hp\nCave Troll,Тролль,900", "cave_troll.atk", 22),
        ("lairs", "lair,First raid\n,(s)\nNecromancer's Crypt,8:05", "necromancers_crypt.first_raid_s", 485),
        ("lairs", "lair,first_raid_s\ngoblin_tent,0:08:00", "goblin_tent.first_raid_s", 480),
        ("lairs", "lair,first_raid_s\ngoblin_tent,never", "goblin_tent.first_raid_s", None),
        ("lairs", "lair;troops\nwolf_den;Dire Wolf / Тролль, goblin slime", "wolf_den.troops",
         ["dire_wolf", "troll", "goblin", "slime"]),
        ("heroes", "Класс;HP max;ATK from\nВоин;200;AGI", "warrior.atk_from", "agi"),
        ("buildings", "Здание;Стоимость;Стоимость улучшения\nРынок;350з;400з → 650з", "market.upgrades", [400, 650]),
        ("buildings", "building,cost,forge\nBuilders' Guild,90,TRUE", "builders_guild.forge", True),
    ],
)  # fmt: skip
def test_as_people_write_it(load, table, content, key, value):
    assert load(content, table)[f"{table}.{key}"] == value


@pytest.mark.parametrize(
    ("table", "content", "cause"),
    [
        ("monsters", "monster\thp\ntroll\t1,200", r"row 2, column B \(hp\): '1,200' could be 1200 or 1.2"),
        ("monsters", "monster;hp;speed\ntroll;1.200;0.7", "row 2, column B .* could be"),
        ("monsters", "monster;hp\ntroll;1.200", "row 2, column B .* could be 1200 or 1.2"),
        ("monsters", 'monster,atk\ntroll,"1,125"', "row 2, column B .* could be 1125 or 1.125"),
        ("heroes", "hero,hp_max,alarm\nwarrior,2.500,0.7", "row 2, column B .* could be"),
        ("monsters", "monster,hp\ntroll,+100", "row 2, column B .* an amount to add"),
        ("monsters", "monster,hp,atk\ngoblin,90,\ntroll,1,200,", "row 3, column B .* one number or two"),
        ("monsters", "monster,hp\ntroll,1,200", "row 2, column C: '200' has no heading"),
        ("monsters", "monster,speed,notes\ntroll,1,2,slow", "may have slipped"),
        ("monsters", "monster;speed\ntroll;01.Feb", "row 2, column B .* is a date"),
        ("monsters", "monster,hp\n\ntroll,-5", "row 3, column B .* from 1 to"),
        ("monsters", "monster,danger\ntroll,1.5", "a whole number"),
        ("monsters", "monster,hp\ntroll,nan", "not a number"),
        ("monsters", "monster,hp\ntroll,1e999", "not allowed"),
        ("monsters", "monster,hp\ntroll,=A1*2", "is a formula"),
        ("monsters", "monster,hp\ntroll,8:00", "not a number"),
        ("monsters", "monster,hp\ntroll,700\nТролль,800", "row 3, .* 800 here, but 700 in row 2"),
        ("monsters", "monster,hp,health\ntroll,700,800", "column C .* in row 2, column B"),
        ("monsters", "monster,hp\n,700", "names no monster"),
        ("monsters", 'monster,hp,notes\ntroll,700,"slow\ngoblin,90,', "quotation mark is not closed"),
        ("monsters", "troll,700\ngoblin,90", "no header row"),
        ("monsters", "monster,hp\n" + "troll,700\n" * 10_000, "limit is 10,000 rows"),
        ("monsters", b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
        ("lairs", "lair,first_raid_s\ngoblin_tent,08:00:00", "could be hours or minutes"),
        ("lairs", "lair,first_raid_s\n,min\ngoblin_tent,8", "row 2, .* names no lair"),
        ("lairs", "lair,First raid (min)\ngoblin_tent,8", "no header row"),
        ("lairs", "lair,first_raid_s\ngoblin_tent,—", "no change, or none"),
        ("lairs", "lair,troops\nwolf_den,dire wolff", "Did you mean 'dire_wolf'"),
        ("buildings", "building,upgrades\nmarket,400 600", "one number or several"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_place(load, table, content, cause):
    with pytest.raises(InputError, match=cause):
        load(content, table)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("monster,hp,sped\ntroll,700,2", "column C (sped) is no stat, and is ignored. Did you mean 'speed'?"),
        ('monster,hp\ntroll,"1,200"', "'1,200' is read as 1200"),
        ("monster,hp,atk\ngoblin,90,5\ntroll,70", "cut short"),
        ("monster,hp\nBosses,\ntroll,700", "row 2 is ignored"),
        ("monster,hp\n", "changes nothing"),
    ],
)
def test_nothing_is_passed_over_in_silence(load, content, warning):
    assert warning in " ".join(load(content).notes)


def test_keys_beside_a_sheet_win_and_may_add_its_rows(load):
    keys = {"monsters.troll.hp": 900, "monsters.ogre.based_on": "troll"}
    scenario = load("monster,hp\ntroll,700\nogre,800", **keys)
    assert (scenario["monsters.troll.hp"], scenario["monsters.ogre.hp"]) == (900, 800)


@pytest.mark.parametrize("table", TABLES)
def test_a_written_table_reads_back_unchanged(load, table):
    keys = {"monsters": {"troll.hp": 1.125, "ogre.based_on": "troll"}, "buildings.market.upgrades": [1, 200]}
    scenario = balance.load("kingdom", {key: value for key, value in keys.items() if key.startswith(table)})
    again = load(balance.export(scenario, table), table)
    assert (again, again.notes) == (scenario, ())


def test_a_workbook_gives_each_table_its_sheet(tmp_path, patched):
    lairs = [
        [],
        [None, "Lair", "First raid"],
        [None, "Goblin Tent", dt.time(9, 30)],
        [None, "Bat Cave", dt.time(0, 45)],
    ]
    path = write(tmp_path / "book.xlsx", workbook(About=[["Read me"]], Draft=ROWS, Raids=lairs))
    assert balance.load("kingdom", {"sheets.monsters": path}) == patched
    both = balance.load(path)
    assert [both[f"lairs.{lair}.first_raid_s"] for lair in ("goblin_tent", "bat_cave")] == [570, 45]
    assert both["monsters.troll.hp"] == 700
    assert "row 3, column C (First raid): 09:30:00 is read as minutes and seconds" in both.notes[0]


def test_of_two_likely_sheets_only_the_one_named_for_the_table_is_read(load, patched):
    old = [["monster", "hp"], ["troll", 1]]
    chosen = load(workbook(Old=old, Monsters=ROWS))
    assert chosen == patched
    assert "sheet 'Old' is ignored" in chosen.notes[0]
    with pytest.raises(InputError, match=r"'Old' and 'New'|'New' and 'Old'"):
        load(workbook(Old=old, New=ROWS))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (["troll", "=1+1"], "row 2, column B .* never calculated"),
        (["troll", "#DIV/0!"], "row 2, column B .* an error"),
        (["troll", dt.date(2025, 2, 1)], "is a date"),
        (["troll", True], "not a number"),
        ({"XFD": 1}, "limit is 10,000 rows and 500 columns"),
    ],
)
def test_a_workbooks_unusable_cell_is_refused(load, row, cause):
    with pytest.raises(InputError, match=cause):
        load(workbook(Sheet=[["monster", "hp"], row]))


@seeded(60)
@given(
    hp=st.integers(1, 5_000_000),
    tenths=st.integers(1, 99),
    style=st.sampled_from([",,.", ";.,", "; ,", ";\xa0,", "\t,.", "\t.,", ";'."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1251"]),
    name=st.sampled_from(["troll", "TROLL ", "Тролль"]),
)
def test_numbers_survive_any_locale(load, hp, tenths, style, encoding, name):
    delimiter, thousands, decimal = style
    cells = [name, f"{hp:,}".replace(",", thousands), f"{tenths / 10}".replace(".", decimal)]
    lines = [
        "My patch",
        "",
        delimiter.join(["Enemy", "HP", "Speed"]),
        delimiter.join(f'"{cell}"' for cell in cells),
    ]
    troll = load("\r\n".join(lines).encode(encoding)).monsters["troll"]
    assert (troll.hp, troll.speed) == (hp, tenths / 10)


PIECES = st.sampled_from([b"", b";", b",", b".", b'"', b"\n", b":", b"%", b"e9", b"-", b" ", b"\xff", b"000"])


@seeded(200)
@given(data=damaged((SAMPLES / "monsters-excel-eu.csv").read_bytes(), PIECES) | damaged(workbook(Sheet=ROWS)))
def test_a_damaged_sheet_is_refused_or_touches_only_its_own_rows(load, data):
    try:
        origins = load(data).origins
    except InputError:
        return
    touched = {key.split(".")[1] for key, origin in origins.items() if origin.endswith("patch.csv")}
    assert touched <= {"troll", "dire_wolf", "siege_beast"}


def test_a_chart_sheet_hides_no_error():
    with pytest.raises(InputError, match=r"row 3, column B .* holds an error"):
        balance.load(SAMPLES / "bad-error-behind-chart.xlsx")


def test_a_sheet_of_only_new_rows_is_taken_alone():
    assert balance.load(SAMPLES / "only-new-rows.csv")["monsters.ogre.hp"] == 900


def edited(data, *changes):
    """Rewrite a workbook's XML, to make what other programs save."""
    buffer, made = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(data)) as before, zipfile.ZipFile(buffer, "w") as after:
        for name in before.namelist():
            text = before.read(name).decode()
            for old, new in changes:
                text, count = re.subn(old, new, text)
                made += count
            after.writestr(name, text)
    assert made >= len(changes)
    return buffer.getvalue()


FORMULA = workbook(Sheet=[["monster", "def"], ["troll", "=5-5"]])
NO_RESULT = "<v ?/>|<v></v>"
AS_EXCEL_SAVES = (' fullCalcOnLoad="1"', "")
DROP_DOWN = (
    '<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}" '
    'xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main">'
    '<x14:dataValidations count="1" xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main">'
    '<x14:dataValidation type="list"><x14:formula1><xm:f>Lists!$A$1:$A$9</xm:f></x14:formula1>'
    "<xm:sqref>A2</xm:sqref></x14:dataValidation></x14:dataValidations></ext></extLst></worksheet>"
)


def test_a_formulas_zero_counts_only_if_it_was_calculated(load):
    with pytest.raises(InputError, match=r"row 2, column B .* never calculated"):
        load(edited(FORMULA, (NO_RESULT, "<v>0</v>")))  # as XlsxWriter saves it
    assert load(edited(FORMULA, (NO_RESULT, "<v>0</v>"), AS_EXCEL_SAVES))["monsters.troll.def"] == 0
    assert load(edited(FORMULA, (NO_RESULT, "<v>7</v>")))["monsters.troll.def"] == 7


def test_a_formula_that_gives_empty_text_changes_nothing(load):
    assert load(edited(FORMULA, ('<c r="B2"', '<c r="B2" t="str"'), AS_EXCEL_SAVES)) == balance.load(
        "kingdom"
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "change", [("</worksheet>", DROP_DOWN), ('ref="A1:D4"', 'ref="A1:B2"')], ids=["list", "range"]
)
def test_neither_a_drop_down_list_nor_a_wrong_range_hides_a_cell(load, patched, change):
    assert load(edited(workbook(Sheet=ROWS), change)) == patched


def test_a_cell_shown_as_a_percentage_is_read_as_one(load):
    def shown(*rows):
        book, buffer = openpyxl.load_workbook(io.BytesIO(workbook(Sheet=rows))), io.BytesIO()
        book.active["B2"].number_format = "0%"
        book.save(buffer)
        return load(buffer.getvalue())

    share = shown(["monster", "last_stand.below"], ["sand_guardian", 0.35])
    assert share["monsters.sand_guardian.last_stand.below"] == 0.35
    with pytest.raises(InputError, match="'120%' is not a number"):
        shown(["monster", "hp"], ["troll", 1.2])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("header.csv", b"Enemy,HP," + b"c," * 600 + b"\nTroll,700\n"),
        ("long.csv", b"notes,\n" * 10_001),
        ("wide.xlsx", workbook(Sheet=[*ROWS, {"XFD": 1}])),
        ("beside.xlsx", workbook(Lairs=[["lair", "hp"], ["wolf_den", 5]], Sheet=[*ROWS, {"XFD": 1}])),
        ("long.xlsx", workbook(Sheet=[*ROWS, *[[]] * 10_000, ["troll"]])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_sheet_given_alone_that_is_too_large_is_refused_as_that(tmp_path, name, content):
    with pytest.raises(InputError, match="limit is 10,000 rows and 500 columns"):
        balance.load(write(tmp_path / name, content))


def test_a_value_merged_over_two_rows_is_not_given_to_the_first_alone(load, patched):
    def merging(cells):
        ranges = f'</sheetData><mergeCells><mergeCell ref="{cells}"/></mergeCells>'
        return load(edited(workbook(Sheet=[["Patch"], [], *ROWS]), ("</sheetData>", ranges)))

    assert merging("A1:D2") == patched
    with pytest.raises(InputError, match=r"row 5, column B .* merged with the cell above"):
        merging("B4:B5")


@pytest.mark.parametrize(("title", "heading"), [("Lairs", "Name"), ("Sheet2", "Lair")])
def test_no_worksheet_of_a_workbook_given_alone_is_dropped_in_silence(tmp_path, title, heading):
    path = write(tmp_path / "book.xlsx", workbook(Sheet=ROWS, **{title: [[heading, "HP"], ["wolf dem", 5]]}))
    with pytest.raises(InputError, match="Did you mean 'wolf_den'"):
        balance.load(path)
    (note,) = balance.load(write(path, workbook(Sheet=ROWS, Ideas=[["Ogres?"]], Blank=[]))).notes
    assert "sheet 'Ideas' is ignored" in note
