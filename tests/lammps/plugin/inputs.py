"""Small systems for LAMMPS. Each ends before its run, so that a test can add to it."""

from pathlib import Path

THERMO = """
thermo_style custom step atoms ke pe press pxy vol
thermo_modify format float %.12g
thermo 20
neigh_modify every 1 delay 0 check yes
"""
FRICTION = "gran/hooke/history 2000 NULL 20 NULL 0.5 1"


def liquid(before="", region="block 0 5 0 5 0 5", lattice="fcc 0.8442", pair="lj/cut 2.5"):
    """Two types of atoms on a lattice that is disturbed."""
    return f"""
{before}
lattice {lattice}
region box {region}
create_box 2 box
create_atoms 1 box
set group all type/fraction 2 0.3 5
mass * 1
velocity all create 2 87287 loop geom
displace_atoms all random 0.05 0.05 {0 if "dimension 2" in before else 0.05} 7 units box
pair_style {pair}
{"pair_coeff * * 1 1" if pair == "lj/cut 2.5" else ""}
fix move all nve
{THERMO}
"""


def molecules(before="", region="block 0 6 0 6 0 6", special="lj/coul 0 0.5 1", pair="lj/cut 2.5"):
    """Charged chains of five atoms, which have all three levels of special bonds."""
    return f"""
{before}
atom_style full
lattice sc 0.2
region box {region}
create_box 2 box bond/types 1 extra/bond/per/atom 4 extra/special/per/atom 12
special_bonds {special}
molecule chain "{Path(__file__).with_name("chain.mol")}"
create_atoms 0 box subset 110 3 mol chain 25
mass * 1
bond_style harmonic
bond_coeff 1 100 0.95
pair_style {pair}
pair_coeff * * 1 0.8
velocity all create 1 87287 loop geom
fix move all nve/limit 0.02
{THERMO}
"""


def grain_forces(style=FRICTION):
    return f"""
comm_modify vel yes
pair_style {style}
pair_coeff * *
neighbor 0.03 bin
timestep 0.001
fix move all nve/sphere
{THERMO}
"""


def grains(before="", style=FRICTION):
    """A pressed packing with friction, whose contacts outlast many builds."""
    return f"""
{before}
atom_style sphere
lattice fcc 1.5
region box block 0 6 0 6 0 6
create_box 2 box
create_atoms 1 box
set group all type/fraction 2 0.3 5
set type 2 diameter 0.8
displace_atoms all random 0.02 0.02 0.02 7 units box
velocity all create 0.5 87287 loop geom
{grain_forces(style)}
"""


def peptide(accuracy):
    return f"""
units real
atom_style full
pair_style lj/charmm/coul/long 8 10 10
bond_style harmonic
angle_style charmm
dihedral_style charmm
improper_style harmonic
kspace_style pppm {accuracy}
read_data ${{examples}}/peptide/data.peptide
neighbor 0.5 bin
fix move all nve
"""
