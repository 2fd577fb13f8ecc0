"""World saves for the tests, written by nbtlib, which shares no code with the reader."""

import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import nbtlib

OWNER = "PrivateOwner"
OLD_LIVE, NEW_LIVE = "data/capabilities.dat", "data/minecolonies_colony_manager.dat"
BACKUP = "minecolonies/minecraft/overworld/colony1.dat"


def tag(value):
    if isinstance(value, nbtlib.tag.Base):
        return value
    if isinstance(value, dict):
        return nbtlib.Compound({name: tag(item) for name, item in value.items()})
    if isinstance(value, list):
        return nbtlib.List([tag(item) for item in value])
    kinds = {bool: nbtlib.Byte, int: nbtlib.Int, float: nbtlib.Double, str: nbtlib.String}
    return kinds[type(value)](value)


def encoded(root, *, packed=False):
    buffer = io.BytesIO()
    nbtlib.File(tag(root)).write(buffer)
    return gzip.compress(buffer.getvalue(), mtime=0) if packed else buffer.getvalue()


def write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(entries):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in entries.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), 1, mtime=0)


def citizen(number, job=None, *, skill=10, child=False, worn=None, **skills):
    numbers = {"agility": 3, "stamina": 4, "mana": 5, "adaptability": 6}
    levels = dict.fromkeys(range(11), skill) | {numbers[name]: level for name, level in skills.items()}
    tags = {
        "id": number,
        "name": "Ann Smith",
        "child": child,
        "newSkills": {"levelMap": [{"skill": one, "level": levels[one]} for one in reversed(levels)]},
    }
    if job:
        tags["job"] = {"type": job if ":" in job else f"minecolonies:{job}"}
    if worn is not None:
        tags["armorinventory"] = [{"slot": slot, "stack": {"id": item}} for slot, item in worn.items()]
    return tags


def hut(kind, level, residents=(), *, locked=False):
    module = {"residents": nbtlib.IntArray(list(residents)), "buildingHiringMode": 3 if locked else 0}
    return {
        "type": f"minecolonies:{kind}",
        "level": level,
        "customName": f"{OWNER}'s hut",
        "building_modules": {"bed": {}, "work": module},
    }


def research(*names, state=2):
    return [{"Data": {"id": f"minecolonies:{name}", "state": state}} for name in names]


def raid(horde, modifier=0.0, losses=0, tick=240_000):
    return {
        "raidTime": nbtlib.Long(tick),
        "raiderAmount": horde,
        "difficulty": modifier,
        "lostCitizens": losses,
    }


def colony(number=1, *, citizens=None, huts=None, studied=None, **tags):
    """By default 9 adults of 6 points, huts worth 10 + 5 + 6 + 5 and 2 researches: 86 points.

    With a child, 10 citizens fill 5 + 4 + 2 beds, so the raid level is 86 × 10/11, rounded down: 78.
    """
    if citizens is None:
        citizens = [citizen(1, "knight"), citizen(2, "ranger"), citizen(10, child=True)]
        citizens += [citizen(one, "builder") for one in range(3, 10)]
    if huts is None:
        huts = [
            hut("residence", 5),
            hut("tavern", 1),
            hut("guardtower", 3, [1]),
            hut("barrackstower", 2, [2]),
        ]
        huts.append(hut("residence", 0))
    if studied is None:
        studied = research("civilian/keen", "combat/taunt") + research("civilian/outpost", state=1)
    return {
        "id": number,
        "name": f"{OWNER}'s Colony",
        "owner": OWNER,
        "owners": [{"name": OWNER, "id": "069a79f4-44e9-4726-a5be-fca90e38aaf5"}],
        "dimension": "minecraft:overworld",
        "colonyday": 120,
        "difficulty": 9,
        "nightsRaid": 4,
        "citizenManager": {"citizens": citizens},
        "buildingManager": {"buildings": huts},
        "research": {"researchTree": studied},
    } | tags


def live(*colonies, new=False):
    manager = "minecolonies" if new else "minecolonies:colonymanager"
    return encoded(
        {"data": {"othermod:data": {"id": OWNER}, manager: {"colonies": list(colonies)}}}, packed=True
    )


def world(folder: Path, *colonies, version="1.21.1", difficulty=2, rules=None, mod=None, time=10**9) -> Path:
    level = {"Difficulty": nbtlib.Byte(difficulty), "Version": {"Name": version}, "GameRules": rules or {}}
    mods = {"fml": {"LoadingModList": [{"ModId": "minecolonies", "ModVersion": mod}]}} if mod else {}
    level |= {"Player": {"id": OWNER}, "Time": nbtlib.Long(time)}
    write(folder / "level.dat", encoded({"Data": level} | mods, packed=True))
    new = version.startswith("1.21")
    write(folder / (NEW_LIVE if new else OLD_LIVE), live(*colonies, new=new))
    return folder
