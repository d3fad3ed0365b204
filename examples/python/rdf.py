"""Plots the radial distribution function of a file that ASE reads, averaged over its frames."""

import argparse

import ase.io
import matplotlib.pyplot as plt
import numpy as np

import nbor

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("structure", help="a structure or trajectory, periodic along all three axes")
parser.add_argument("--cutoff", type=float, default=8.0, help="in angstrom (default: 8)")
parser.add_argument("--plot", default="rdf.png", help="the file to write (default: rdf.png)")
arguments = parser.parse_args()

edges = np.linspace(0, arguments.cutoff, 201)
shell_volumes = 4 / 3 * np.pi * np.diff(edges**3)
frames = []
for atoms in ase.io.iread(arguments.structure):
    if not atoms.pbc.all():
        parser.error("g(r) is relative to the density, so all three axes must be periodic")
    counts = nbor.histogram(atoms.positions, edges, cell=atoms.cell)
    in_an_ideal_gas = len(atoms) ** 2 / atoms.get_volume() * shell_volumes
    frames.append(counts / in_an_ideal_gas)

r, g = (edges[:-1] + edges[1:]) / 2, np.mean(frames, axis=0)
plt.plot(r, g)
plt.xlabel("r (Å)")
plt.ylabel("g(r)")
plt.savefig(arguments.plot)
print(f"{arguments.plot}: {len(frames)} frames, highest peak at {r[g.argmax()]:.2f} angstrom")
