"""The sizes of the engine's arrays, which limit what a scenario may ask for."""

MAX_ROWS = 100
"""Rows in a table of monsters, lairs, classes, buildings, research or events."""
LONGEST_LIST = 32
MAX_PHASES = 8
MAX_STEPS = 200
"""Steps in a build order, and things in each of a level's lists."""
MAX_PLOTS = 2 * MAX_STEPS + 1
MAX_CONDITIONS = 4
"""Conditions on one step or trigger."""
MAX_WAVES = 100
"""Entries in each of a level's four lists of triggers: waves, grants, bounties and reveals."""
MAX_STARTING_LAIRS = 64
MAX_LAIRS = 200
MAX_HEROES = 512
"""Places in all the guilds."""
MAX_PEOPLE = 5000
"""Heroes, with those who need no guild place, and the crown's workers."""
MAX_MONSTERS = 20_000
MAX_RAIDS = 10_000
MAX_CHESTS = 5000
MAX_BOUNTIES = 64
MAX_ENTRIES = 100_000
TOP_LEVEL = 20
