"""What the game's English and Russian manuals call things, where that is not their id.

Monsters and lairs carry their own Russian names. Each entry here lists names with commas between them.
"""

NOUNS = {"monsters": "monster", "lairs": "lair", "heroes": "hero", "buildings": "building"}
ANY_NAME_HEADING = "id, name, type, имя, название, тип"
NAME_HEADINGS = {
    "monsters": "enemy, enemies, враг, враги, монстр, монстры",
    "lairs": "stronghold, strongholds, крепость, крепости, логово, логова",
    "heroes": "class, classes, adventurer, adventurers, класс, классы, герой, герои",
    "buildings": "здание, здания",
}

HEADINGS = {
    "hp": "health, hit points, здоровье, очки здоровья",
    "atk": "attack, атака",
    "def": "defence, defense, защита",
    "speed": "скорость",
    "xp": "experience, опыт",
    "gold": "золото",
    "range": "attack range, дальность, дальность атаки",
    "sight": "vision, обзор",
    "terrain": "spawn terrain, native terrain, местность, местность появления",
    "danger": "danger level, опасность, уровень опасности",
    "faction": "фракция",
    "size": "размер",
    "limit": "restriction, ограничение",
    "first_raid_s": "first raid, первый набег",
    "raid_every_s": "raid every, then every, затем каждые",
    "target": "цель",
    "troops": "spawned enemies, порождаемые враги",
    "garrison": "гарнизон",
    "upgrades": "upgrade cost, стоимость улучшения",
    "guild.hero": "нанимаемый класс",
}
PRICE_HEADINGS = "cost, price, стоимость, цена"

ROWS = {
    "heroes": {
        "warrior": "воин",
        "mage": "маг",
        "ranger": "следопыт",
        "guard": "стражник",
        "builder": "строитель",
        "thief": "вор",
    },
    "buildings": {
        "castle": "замок",
        "barracks": "казармы",
        "mage_tower": "башня мага",
        "ranger_lodge": "дом следопытов",
        "guard_post": "сторожевой пост",
        "builders_guild": "гильдия строителей",
        "thieves_guild": "гильдия воров",
        "market": "рынок",
        "blacksmith": "кузница",
        "inn": "таверна",
        "temple": "храм",
        "trading_post": "торговый пост",
        "arrow_tower": "лучная башня",
        "frost_tower": "башня мороза",
        "cleansing_altar": "алтарь очищения",
        "fountain": "фонтан",
        "garden": "сад",
    },
}

WORDS = {
    "grassland": "луга",
    "forest": "лес",
    "desert": "пустыня",
    "mountain": "горы",
    "swamp": "болото",
    "slime": "слизни",
    "goblin": "гоблины",
    "undead": "нежить",
    "dragon": "драконы",
    "beast": "звери",
    "bandit": "разбойники",
    "legion": "легион",
    "one_per_map": "одна на карту",
    "event_only": "только по событию",
    "town": "the town, город",
    "castle": "the castle, замок",
    "trade_route": (
        "trade road, торговый путь, the trade road (the nearest Trading Post) else the town, "
        "торговый путь (ближайший Торговый пост) иначе город"
    ),
    "construction": "what is being built else the castle, то что строится иначе замок",
}
