"""A half list of a periodic box from each of HOOMD-blue's builders, on the CPU."""

from functools import partial

import hoomd
import numpy as np
from peer_problem import Indices, Problem, Search, Settings

VERSION = f"HOOMD-blue {hoomd.version.version}"


class ListSearch(Search):
    def __init__(self, problem: Problem, builder: str, **parameters: float) -> None:
        device = hoomd.device.CPU(notice_level=0)
        snapshot = hoomd.Snapshot(device.communicator)
        snapshot.configuration.box = [*problem.edges, 0, 0, 0]
        snapshot.particles.N = len(problem.positions)
        snapshot.particles.types = ["A"]
        snapshot.particles.position[:] = problem.positions % problem.edges - problem.edges / 2
        self.simulation = hoomd.Simulation(device, seed=1)
        self.simulation.create_state_from_snapshot(snapshot)

        self.list = getattr(hoomd.md.nlist, builder)(buffer=problem.skin, **parameters)
        force = hoomd.md.pair.LJ(self.list, default_r_cut=problem.cutoff)
        force.params["A", "A"] = {"epsilon": 1, "sigma": 1}
        self.simulation.operations.integrator = hoomd.md.Integrator(0.005, forces=[force])
        # With no method of integration nothing moves, and the step sorts the particles.
        self.simulation.operations.tuners[0].trigger = 1
        self.simulation.run(1)
        self.step = self.simulation.timestep
        self.clock = problem.clock

    def run(self) -> float:
        # Python's interface cannot build a list without computing forces from it.
        builder = self.list._cpp_obj
        builds = self.list.num_builds
        self.step += 1
        builder.forceUpdate()
        start = self.clock()
        builder.compute(self.step)
        seconds = self.clock() - start
        if self.list.num_builds != builds + 1:
            raise RuntimeError("HOOMD-blue did not build its list")
        return seconds

    def pairs(self) -> Indices:
        return np.array(self.list._cpp_obj.getPairList(self.step))


def settings(problem: Problem) -> Settings:
    half_radius = (problem.cutoff + problem.skin) / 2
    return {
        "nlist.Cell": partial(ListSearch, problem, "Cell"),
        "nlist.Stencil": partial(ListSearch, problem, "Stencil", cell_width=half_radius),
        "nlist.Tree": partial(ListSearch, problem, "Tree"),
    }
