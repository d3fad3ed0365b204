"""Under each of PyTorch's tracers and transforms a search is right for new input, or refuses."""

import io
from contextlib import nullcontext

import numpy as np
import pytest
from models import CELL, CUTOFF, expected, pair_energy, points
from support import STRUCTURES, run_alone

import nbor

torch = pytest.importorskip("torch")
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402
from torch.utils.checkpoint import checkpoint  # noqa: E402

EXAMPLE, OTHER, LARGER = (torch.tensor(points(*each)) for each in [(12, 0), (12, 1), (17, 2)])
LATTICE = torch.tensor(CELL)


def from_indices(x, cell):
    i, j, S = nbor.neighbor_list("ijS", x, CUTOFF, cell=cell, periodic=[True] * 3)
    return pair_energy((x[j] - x[i] + S.double() @ cell).norm(dim=1))


def from_distances(x, cell):
    return pair_energy(nbor.torch.neighbor_list("d", x, CUTOFF, cell=cell, index_dtype=torch.int64))


def padded(x, cell):
    return pair_energy(nbor.torch.neighbor_list("d", x, CUTOFF, cell=cell, capacity=400)[0])


def in_rows(x, cell):
    D, _ = nbor.torch.neighbor_list("D", x, CUTOFF, cell=cell, width=30)
    return pair_energy(D.norm(dim=-1))


KEPT = nbor.torch.NeighborList("d", [[CUTOFF]], skin=0.4, trim=True)


def with_a_skin(x, cell):
    return pair_energy(KEPT.update(x, cell=cell, types=torch.zeros(x.shape[0], dtype=torch.int64)))


MODELS = [from_indices, from_distances, padded, in_rows, with_a_skin]


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x, cell):
        return self.function(x, cell)


def exported(model, **options):
    shapes = {"x": {0: torch.export.Dim.DYNAMIC}, "cell": None}
    return torch.export.export(Module(model), (EXAMPLE, LATTICE), dynamic_shapes=shapes, **options)


TRACERS = {
    "compile": lambda model: torch.compile(model, fullgraph=True, backend="aot_eager"),
    "dynamic": lambda model: torch.compile(model, fullgraph=True, backend="eager", dynamic=True),
    "export": lambda model: exported(model).run_decompositions().module(),
    "strict export": lambda model: exported(model, strict=True).module(),
    "symbolic make_fx": lambda model: make_fx(model, tracing_mode="symbolic")(EXAMPLE, LATTICE),
}


def assert_right(model, x):
    x, cell = x.clone().requires_grad_(), LATTICE.clone().requires_grad_()
    energy = model(x, cell)
    found = energy, *torch.autograd.grad(energy, (x, cell))
    for got, wanted in zip(found, expected(x.detach().numpy()), strict=True):
        np.testing.assert_allclose(got.detach(), wanted, atol=1e-10)


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("tracer", TRACERS.values(), ids=TRACERS)
def test_a_traced_model_searches_anew(tracer, model):
    traced = tracer(model)
    for x in (EXAMPLE, OTHER, LARGER):
        assert_right(traced, x)


@pytest.mark.parametrize("pre_dispatch", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_make_fx_keeps_no_pairs(model, pre_dispatch):
    assert_right(make_fx(model, pre_dispatch=pre_dispatch)(EXAMPLE, LATTICE), OTHER)


@pytest.mark.parametrize("model", MODELS)
def test_func(model):
    _, forces, stress = expected(OTHER.numpy())
    for transform in (torch.func.grad, torch.func.jacfwd):
        found = transform(model, argnums=(0, 1))(OTHER, LATTICE)
        np.testing.assert_allclose(
            np.concatenate(found), np.concatenate([forces, stress]), atol=1e-10
        )
    step = 1e-6 * np.random.default_rng(0).normal(size=OTHER.shape)
    change = expected(OTHER.numpy() + step)[1] - expected(OTHER.numpy() - step)[1]
    hessian = torch.func.hessian(model)(OTHER, LATTICE).numpy()
    np.testing.assert_allclose(2 * np.tensordot(hessian, step), change, atol=1e-11)


@pytest.mark.parametrize("model", [padded, in_rows])
def test_vmap_with_padding(model):
    frames, cells = torch.stack([EXAMPLE, OTHER], dim=1), torch.stack([LATTICE, 1.1 * LATTICE])
    found = torch.vmap(torch.func.grad(model), in_dims=(1, 0))(frames, cells)
    for k in range(2):
        np.testing.assert_allclose(found[k], expected(frames[:, k], cells[k])[1], atol=1e-10)


@pytest.mark.parametrize("model", [from_indices, from_distances, with_a_skin])
def test_vmap_without_padding_refuses(model):
    with pytest.raises(RuntimeError, match="capacity"):
        torch.vmap(model, in_dims=(0, None))(torch.stack([EXAMPLE, OTHER]), LATTICE)


def other_calls(x, cell):
    index = nbor.Index(x, cell=cell)
    batch = {"batch": (torch.arange(12) > 4).long(), "cell": [cell, 2 * cell]}
    return (
        nbor.count(x, cell[0, 0] / 2, cell=cell),
        nbor.histogram(x, [0, 1, 2, 3], types=torch.arange(12) % 2, **batch),
        nbor.clusters(x[:, :2], 1.0),
        index.neighbor_list("d", LARGER, nearest=2),
        *nbor.NeighborList("rDD", 2.0).update(x, cell=[cell[0, 0], 5.0, 5.0]),
    )


@pytest.mark.parametrize("mode", ["real", "symbolic"])
def test_the_other_calls_keep_nothing_either(mode):
    traced = make_fx(other_calls, tracing_mode=mode, _allow_non_fake_inputs=True)(EXAMPLE, LATTICE)
    torch.testing.assert_close(traced(OTHER, 0.9 * LATTICE), other_calls(OTHER, 0.9 * LATTICE))


@pytest.mark.parametrize(
    "call",
    [
        lambda x, cell: nbor.neighbor_list("i", points(5, 0), 1.0, cell=cell),
        lambda x, cell: nbor.neighbor_list("i", list(x), 1.0),
        lambda x, cell: nbor.NeighborList("i", cell[0, 0]).update(x),
    ],
)
def test_a_tensor_that_a_trace_would_lose_is_refused(call):
    with pytest.raises(TypeError, match="(cell|positions|cutoff) cannot be read.* constant"):
        make_fx(call)(EXAMPLE, LATTICE)


def test_results_stay_detached():
    def lengths(x):
        return nbor.neighbor_list("d", x, CUTOFF).sum() + 0 * x.sum()

    assert not torch.func.grad(lengths)(EXAMPLE).any()
    x = EXAMPLE.clone().requires_grad_()
    torch.compile(lengths, fullgraph=True, backend="aot_eager")(x).backward()
    assert not x.grad.any()


@pytest.mark.parametrize(
    "arguments",
    [
        {"quantities": "ijSdDr", "cell": LATTICE, "index_dtype": "int64"},
        {"quantities": "Sr", "positions": EXAMPLE[:, :2].float(), "capacity": 90},
        {"quantities": "jS", "queries": OTHER[:3], "width": 4},
    ],
)
def test_the_fake_results_are_like_the_real_ones(arguments, monkeypatch):
    packet = torch.ops.nbor.queued_search if "capacity" in arguments else torch.ops.nbor.search
    operator, calls = packet.default, []
    monkeypatch.setattr(packet, "default", lambda *x: calls.append(x) or operator(*x))
    search = nbor.neighbor_list if "d" in arguments["quantities"] else nbor.torch.neighbor_list
    search(**{"positions": EXAMPLE, "cutoff": CUTOFF} | arguments)
    monkeypatch.undo()
    torch.library.opcheck(operator, *calls)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, r: nbor.neighbor_list("d", x, r, cell=CELL),
        lambda x, r: nbor.torch.neighbor_list("d", x, r, cell=LATTICE),
        lambda x, r: nbor.torch.NeighborList("d", [[r]]).update(x, types=[0] * 12),
        lambda x, r: torch.as_tensor(nbor.neighbor_list("d", x.numpy(), r)),
        lambda x, r: torch.as_tensor(nbor.ase_neighbor_list("d", STRUCTURES["tiny"](), r)),
        lambda x, r: nbor.Index(x).count(OTHER, r),
    ],
)
def test_a_compiled_function_may_break_its_graph_at_a_search(call):
    nbor._options.request_of.cache_clear()
    compiled = torch.compile(lambda x, r: call(2 * x / 2, r).sum(), backend="eager")
    for cutoff in (2.1, 2.7):
        torch.testing.assert_close(compiled(EXAMPLE, cutoff), call(EXAMPLE, cutoff).sum())


@pytest.mark.parametrize("model", [from_distances, padded])
def test_the_number_of_particles_may_depend_on_the_data(model):
    compiled = torch.compile(
        lambda x: model(x[x[:, 0] > 1], LATTICE), fullgraph=True, backend="eager"
    )
    for x in (OTHER, 0 * OTHER):
        torch.testing.assert_close(compiled(x), model(x[x[:, 0] > 1], LATTICE))


def test_an_exported_batch_may_have_one_system():
    def model(x, cell):
        batch = torch.arange(x.shape[0]) // 12
        return pair_energy(nbor.torch.neighbor_list("d", x, CUTOFF, cell=cell, batch=batch))

    shapes = {"x": {0: torch.export.Dim.DYNAMIC}, "cell": {0: 3 * torch.export.Dim("B")}}
    example = torch.cat([EXAMPLE, OTHER]), LATTICE.repeat(2, 1)
    assert_right(torch.export.export(Module(model), example, dynamic_shapes=shapes).module(), OTHER)


@pytest.mark.parametrize("capacity", [None, 900])
@pytest.mark.parametrize("is_repeatable", [False, True])
def test_a_checkpoint_gets_the_same_entries_again_or_refuses(is_repeatable, capacity):
    options = {"trim": is_repeatable, "sorted": is_repeatable}
    neighbors = nbor.torch.NeighborList("dj", CUTOFF, skin=1.0, capacity=capacity, **options)
    neighbors.update(1.02 * EXAMPLE, cell=LATTICE)
    x = EXAMPLE.clone().requires_grad_()
    d = checkpoint(lambda x: neighbors.update(x, cell=LATTICE)[0], x, use_reentrant=False)
    neighbors.update(OTHER, cell=LATTICE)
    with nullcontext() if is_repeatable else pytest.raises(RuntimeError, match="with a skin"):
        pair_energy(d).backward()
        np.testing.assert_allclose(x.grad, expected(EXAMPLE.numpy())[1], atol=1e-10)


def test_the_first_call_of_a_process_may_be_compiled_to_machine_code():
    script = """
import sys, nbor
assert not {"torch", "jax", "ase", "cupy"} & set(sys.modules)
import torch
@torch.compile(fullgraph=True)
def total(x):
    i, j, D = nbor.neighbor_list("ijD", x, 1.5, cell=[10, 10], index_dtype="int64")
    return (x[j] - x[i]).square().sum() + D.abs().sum()
print(*(total(torch.tensor([[0.0, 0], [x, 0], [5, 5]])).item() for x in (1.0, 2.0, 9.0)))
"""
    assert run_alone(script).split() == ["4.0", "0.0", "164.0"]


def test_a_saved_program_runs_in_another_process():
    file = io.BytesIO()
    torch.export.save(exported(with_a_skin), file)
    script = f"""
import io, sys, torch, nbor.torch
model = torch.export.load(io.BytesIO(sys.stdin.buffer.read())).module()
torch.set_default_dtype(torch.float64)
print(model(torch.tensor({LARGER.tolist()}), torch.tensor({CELL.tolist()})).item())
"""
    assert float(run_alone(script, file.getvalue())) == pytest.approx(expected(LARGER.numpy())[0])
