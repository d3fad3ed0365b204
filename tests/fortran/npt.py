"""The example engine reaches the state that it is asked for, and reuses lists on the way."""

import subprocess
import sys

TEMPERATURE, PRESSURE, STEPS = 1.5, 2.0, 6000
# A barostat reaches any pressure that it measures wrongly; only the density would show it. This is
# the mean of 40,000 steps of LAMMPS's fix npt with lj/cut 2.5 on the same 500 atoms.
DENSITY = 0.691


def main():
    command = [sys.argv[1], "npt", *map(str, (TEMPERATURE, PRESSURE, STEPS))]
    output = subprocess.check_output(command, text=True)
    print(output)
    lines = {words[0]: words[1:] for words in map(str.split, output.splitlines())}
    temperature, pressure, density = map(float, lines["mean"][:3])
    built, reused = map(int, lines["lists"][::2])

    # Each is over four standard deviations between seeds, so any random generator will do.
    assert abs(temperature - TEMPERATURE) < 0.06
    assert abs(pressure - PRESSURE) < 0.15
    assert abs(density - DENSITY) < 0.02
    # The cell changes in every step.
    assert built + reused == STEPS + 1
    assert 1 < built < STEPS / 4


if __name__ == "__main__":
    main()
