"""The compiled campaign: the calendar, the population and the battle."""
