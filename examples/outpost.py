import numpy as np

import balance


class Outpost(balance.Scenario):
    days: int = balance.chosen(100, "The horizon.", "days", (1, 1000))
    raid_chance: float = balance.documented(0.25, "The chance of a raid each day.", "", (0, 1))
    breach_chance: float = balance.assumed(0.02, "The chance that a raid gets in.", "", (0, 1), (0.01, 0.05))


@balance.simulator(Outpost, horizon="days")
def outpost(scenario, batch):
    lasted = np.full(len(batch), scenario.days)
    standing = np.ones(len(batch), bool)
    raids = np.zeros(len(batch), int)
    for day in range(1, scenario.days + 1):
        raided = standing & (batch.uniform("raid", day) < scenario.raid_chance)  # one draw for each run
        falls = raided & (batch.uniform("breach", day) < scenario.breach_chance)
        raids += raided
        lasted[falls] = day
        standing &= ~falls
    return {"survived": standing, "lasted": lasted, "raids": raids}
