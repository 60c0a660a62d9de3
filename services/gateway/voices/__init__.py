"""Which voice each device hears, its fillers, and the tests of the chain between turns."""
