"""Lennard-Jones forces in solid argon, by PyTorch's autograd from i, j and S."""

import ase.build
import torch

import nbor

EPSILON, SIGMA, CUTOFF = 0.0104, 3.4, 8.5  # eV and angstrom

atoms = ase.build.bulk("Ar", "fcc", a=5.26) * 3
atoms.rattle(0.1, seed=0)
device = "cuda" if torch.cuda.is_available() else "cpu"
positions = torch.tensor(atoms.positions, device=device, requires_grad=True)
cell = torch.tensor(atoms.cell.array, device=device)

i, j, S = nbor.neighbor_list("ijS", positions, CUTOFF, cell=cell, half=True)

# The list has no gradient, so the vectors are formed here, where autograd sees them.
vectors = positions[j] - positions[i] + S.to(cell.dtype) @ cell
attraction = (SIGMA / vectors.norm(dim=1)) ** 6
energy = 4 * EPSILON * (attraction**2 - attraction).sum()
forces = -torch.autograd.grad(energy, positions)[0]

print(f"{len(i)} pairs, {energy.item():.6f} eV, largest force {forces.abs().max():.6f} eV/angstrom")
