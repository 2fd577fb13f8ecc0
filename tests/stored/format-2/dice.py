import balance


class Dice(balance.Scenario):
    sides: int = balance.chosen(6, "The sides of the die.", "", (2, 20))


@balance.simulator(Dice)
def dice(scenario, batch):
    return {"roll": 1 + (batch.uniform("roll") * scenario.sides).astype(int)}
