"""What every game and every study shares: parameters, luck, compiling, and the game contract."""
