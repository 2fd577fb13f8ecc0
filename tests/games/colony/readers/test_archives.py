"""Worlds and packs in archives read as their folders do."""

import gzip
import io
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given

import balance
from balance import InputError
from balance.games.colony.readers import archives
from tests.fuzzing import damaged, seeded
from tests.games.colony.readers.saves import colony, live, tarred, world, write, zipped

LOG = b"[10:00:00] [Server thread/INFO]: Trying to spawn raid on colony with no loaded buildings, aborting! Colony:1 \n"
HEALTH = "data/minecolonies/researches/effects/healthaddition.json"
LIVE = {"world/data/capabilities.dat": live(colony())}


@pytest.fixture
def server(tmp_path):
    home = tmp_path / "server"
    world(home / "worlds/main", colony(), version="1.20.1")
    write(home / "server.properties", b"level-name=worlds/main\n")
    write(home / "mods/minecolonies-1.20.1-1.1.985.jar", b"")
    write(home / "defaultconfigs/minecolonies-server.toml", b"[combat]\nmaxBarbarianSize = 33")
    write(home / "worlds/main/datapacks/a.zip", zipped({HEALTH: b'{"effect": true, "levels": [7]}'}))
    write(home / "logs/2025-01-01-1.log.gz", gzip.compress(LOG * 2))
    for name in ("latest.log", "debug.log"):
        write(home / "logs" / name, LOG)
    return home


def members(folder, prefix=""):
    return {
        prefix + one.relative_to(folder).as_posix(): one.read_bytes()
        for one in folder.rglob("*")
        if one.is_file()
    }


@pytest.mark.parametrize("prefix", ["", "./", "home/container/a/b/"])
@pytest.mark.parametrize(("name", "pack"), [("backup.zip", zipped), ("BACKUP.tar.gz", tarred)])
def test_an_archive_gives_what_its_folder_gives(tmp_path, server, name, pack, prefix):
    scenario = balance.load(write(tmp_path / name, pack(members(server, prefix))))
    assert scenario == balance.load(server)
    assert (scenario.server.max_raiders, scenario.colony.called_off, scenario.guards.effects.health[0]) == (
        33,
        3,
        7,
    )
    assert scenario.mod_build.name == "1.20.1-1.1.985"


def test_a_zip_made_by_powershell_has_backslashes(tmp_path, server):
    entries = {name.replace("/", "\\"): data for name, data in members(server).items()}
    assert balance.load(write(tmp_path / "backup.zip", zipped(entries))) == balance.load(server)


def test_nothing_beside_an_archive_is_read(tmp_path, server):
    path = write(server / "main.zip", zipped(members(server / "worlds/main")))
    assert (balance.load(path).name, balance.load(path).server.max_raiders) == ("main", 80)


@pytest.mark.parametrize("second", ["b/world", "a/other"])
def test_one_of_several_worlds_is_named_by_a_path_through_the_archive(tmp_path, second):
    entries = {
        "a/world/data/capabilities.dat": live(colony()),
        f"{second}/data/capabilities.dat": live(colony(difficulty=3)),
    }
    path = write(tmp_path / "all.zip", zipped(entries))
    with pytest.raises(InputError, match="holds 2 worlds"):
        balance.load(path)
    assert balance.load(path / second).colony.step == 3


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_members_that_are_not_needed_take_no_memory(tmp_path, pack):
    path = write(tmp_path / "big.tar.gz", pack({"world/region/r.0.0.mca": bytes(60_000_000)} | LIVE))
    tracemalloc.start()
    assert archives.as_folder(path).joinpath(*LIVE).is_file()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def header(name, **fields):
    entry = tarfile.TarInfo(name)
    for key, value in fields.items():
        setattr(entry, key, value)
    return gzip.compress(entry.tobuf(tarfile.GNU_FORMAT) + bytes(2048))


def encrypted():
    data = bytearray(zipped(LIVE))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def bzipped():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("level.dat", b"")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped(LIVE)[:-30], "truncated or damaged"),
        (tarred(LIVE)[:-30], "truncated or damaged"),
        (b"", "truncated or damaged"),
        (header("long", type=tarfile.GNUTYPE_LONGNAME, size=2**30), "truncated or damaged"),
        (encrypted(), "is encrypted"),
        (bzipped(), "other than Deflate"),
        (header("world/region/r.0.0.mca", size=10**11), "unpacks to too much"),
        (zipped(LIVE | {"../up.txt": b""}), "points outside"),
        (tarred(LIVE | {"/etc/up.txt": b""}), "points outside"),
        (header("world/data", type=tarfile.SYMTYPE, linkname="../../up"), "points outside"),
        (zipped({"photo.png": b""}), "is an archive, but not a Minecraft world"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        balance.load(write(tmp_path / "bad.zip", content))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_needed_member_has_a_limit(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(archives, "MAX_MEMBER_BYTES", 1_000_000)
    with pytest.raises(InputError, match="1 MB for one file"):
        balance.load(write(tmp_path / "bomb.zip", pack({"level.dat": bytes(3_000_000)})))


@seeded(100)
@given(data=damaged(zipped(LIVE)) | damaged(tarred(LIVE)) | damaged(gzip.decompress(tarred(LIVE))[:1536]))
def test_a_damaged_archive_is_read_or_refused(tmp_path, data):
    archives._contents.cache_clear()
    try:
        said = balance.load(write(tmp_path / "world.zip", data)).name
    except InputError as error:
        said = str(error)
    assert "orld" in said


def test_a_server_in_a_folder_called_minecraft_gives_its_world(tmp_path, server):
    packed = write(tmp_path / "backup.zip", zipped(members(server, "minecraft/")))
    assert balance.load(packed).values() == balance.load(server).values()


def test_deep_folders_count_against_the_memory_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_KEPT_BYTES", 1_000_000)
    deep = {f"{number}/{'a/' * 90}level.dat": b"" for number in range(50)}
    with pytest.raises(InputError, match="kept in memory"):
        balance.load(write(tmp_path / "deep.zip", zipped(deep)))
