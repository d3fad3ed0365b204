"""Lennard-Jones forces in solid argon, by PyTorch's autograd."""

import ase.build
import torch

import nbor.torch

EPSILON, SIGMA, CUTOFF = 0.0104, 3.4, 8.5  # eV and angstrom

atoms = ase.build.bulk("Ar", "fcc", a=5.26) * 3
atoms.rattle(0.1, seed=0)
device = "cuda" if torch.cuda.is_available() else "cpu"
positions = torch.tensor(atoms.positions, device=device, requires_grad=True)
cell = torch.tensor(atoms.cell.array, device=device)

d = nbor.torch.neighbor_list("d", positions, CUTOFF, cell=cell, half=True)
attraction = (SIGMA / d) ** 6
energy = 4 * EPSILON * (attraction**2 - attraction).sum()
forces = -torch.autograd.grad(energy, positions)[0]

print(f"{len(d)} pairs, {energy.item():.6f} eV, largest force {forces.abs().max():.6f} eV/angstrom")
