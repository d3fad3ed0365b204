"""nbor.jax on the CPU, in JAX's default single precision and in double."""

import numpy as np
import pytest
from models import CELL, CUTOFF, expected, pair_energy, points
from support import run_alone
from tensor_checks import PLAIN, VARIATIONS

import nbor

jax = pytest.importorskip("jax")
import jax_checks  # noqa: E402

X = points(12, 0)


@pytest.fixture(params=[False, True], ids=["single", "double"])
def tolerance(request):
    with jax.enable_x64(request.param):
        yield 1e-11 if request.param else 1e-4


def energy(x, cell, **size):
    d, _ = nbor.jax.neighbor_list("d", x, CUTOFF, cell=cell, **size or {"capacity": 300})
    return pair_energy(d)


@pytest.mark.parametrize("variation", VARIATIONS, ids=" ".join)
def test_every_option_with_traced_arrays(variation, tolerance):
    jax_checks.expect_as_numpy(PLAIN | variation, tolerance)


@pytest.mark.parametrize(
    "variation",
    [
        {"batch": np.arange(120) // 40 * 2, "cell": np.tile(CELL, (5, 1))},
        {"queries": X, "periodic": np.array([True, False, True])},
        {"queries": X, "offsets": np.array([0, 50, 120]), "query_batch": np.arange(12) // 6},
        {"batch": np.arange(120) // 40 * 2},
        {"batch": np.zeros(120, int), "cell": CELL[None], "periodic": np.array([[1, 0, 1]])},
        {"queries": X[:0]},
        {"positions": X[:0], "queries": X},
    ],
    ids=" ".join,
)
def test_further_spellings(variation):
    jax_checks.expect_as_numpy(PLAIN | variation, 1e-4)


@pytest.mark.parametrize("size", [{}, {"width": 24}], ids=str)
def test_padding_adds_nothing_to_a_model_or_its_gradients(size, tolerance):
    step = jax.jit(jax.value_and_grad(lambda *x: energy(*x, **size), argnums=(0, 1)))
    for seed in range(3):
        value, gradients = step(points(12, seed), CELL)
        for got, wanted in zip([value, *gradients], expected(points(12, seed)), strict=True):
            np.testing.assert_allclose(got, wanted, atol=tolerance)
    assert step._cache_size() == 1


def test_second_derivatives_with_coincident_particles():
    x = np.concatenate([X, X[:1]])
    with jax.debug_nans(True):
        assert np.isfinite(jax.jit(jax.hessian(energy))(x, CELL)).all()
    with jax.enable_x64(True):
        step = 1e-6 * np.random.default_rng(0).normal(size=X.shape)
        change = expected(X + step)[1] - expected(X - step)[1]
        hessian = jax.jit(jax.hessian(energy))(X, CELL)
        np.testing.assert_allclose(2 * np.tensordot(hessian, step), change, atol=1e-11)


def test_vmap_and_scan(tolerance):
    frames, cells = np.array([X, points(12, 1)]), np.array([CELL, 1.1 * CELL])
    wanted = [expected(*each)[1] for each in zip(frames, cells, strict=True)]
    gradient = jax.jit(jax.grad(energy))
    np.testing.assert_allclose(jax.vmap(gradient)(frames, cells), wanted, atol=tolerance)
    scanned = jax.lax.map(lambda each: gradient(*each), (frames, cells))
    np.testing.assert_allclose(scanned, wanted, atol=tolerance)


def test_an_overflow_has_the_true_count_and_no_usable_distance():
    r, d, count = nbor.jax.neighbor_list("rd", X, CUTOFF, cell=CELL, capacity=5)
    assert count == nbor.count(X, CUTOFF, cell=CELL).sum() > 5
    assert np.isnan(d).all() and r.max() < 5


def test_jit_may_close_over_a_batch():
    batch = jax.numpy.arange(12) // 6
    search = jax.jit(lambda x: nbor.jax.neighbor_list("i", x, CUTOFF, batch=batch, capacity=9))
    assert search(X)[1] == nbor.count(X, CUTOFF, offsets=[0, 6, 12]).sum()


def test_it_lowers_for_cuda():
    exported = jax.export.export(
        jax.jit(energy),
        platforms=["cuda"],
        disabled_checks=[jax.export.DisabledSafetyCheck.custom_call("nbor_search")],
    )(X, CELL)
    assert "custom_call @nbor_search" in exported.mlir_module()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"capacity": None}, TypeError, "give capacity"),
        ({"index_dtype": "int64"}, ValueError, "jax_enable_x64"),
        ({"half": True, "nearest": 2}, ValueError, "half"),
        ({"cutoff": -1.0}, ValueError, "cutoff is -1"),
        ({"queries": X * np.nan}, Exception, "queries: particle 0"),
        ({"cutoff": [[1.0]], "types": [2**32] * 12}, Exception, "types: particle 0"),
        ({"offsets": [0, 2**32 + 12]}, Exception, "offsets: "),
    ],
)
def test_mistakes(arguments, error, message):
    good = {"quantities": "ij", "positions": X, "cutoff": 1.0, "capacity": 9}
    with pytest.raises(error, match=message):
        jax.block_until_ready(nbor.jax.neighbor_list(**good | arguments))


@pytest.mark.parametrize(
    ("call", "value", "message"),
    [
        (lambda r: nbor.jax.neighbor_list("i", X, r, capacity=9), 1.0, "cutoff is traced"),
        (lambda x: nbor.neighbor_list("i", x, 1.0), X, "positions cannot be read"),
        (
            lambda b: nbor.jax.neighbor_list("i", X, 1, capacity=9, batch=b, cell=[CELL] * 2),
            [0, 1] * 6,
            "offsets: ",
        ),
    ],
)
def test_traced_values_that_cannot_work(call, value, message):
    with pytest.raises(Exception, match=message):
        jax.block_until_ready(jax.jit(call)(np.array(value)))


SHARDED_GRADIENT = """
import jax, nbor.jax, numpy as np
from jax.sharding import PartitionSpec as P

jax.config.update("jax_num_cpu_devices", 2)
mesh = jax.sharding.Mesh(np.array(jax.devices()), "systems")


def loss(weights, cell):
    j, _ = nbor.jax.neighbor_list("j", [[0.0], [1], [4]], 1.5, cell=cell, capacity=4, sorted=True)
    return jax.lax.psum(weights[j].sum() * cell[0], "systems")


sharded = jax.shard_map(loss, mesh=mesh, in_specs=(P(), P("systems")), out_specs=P())
for step in (jax.grad(sharded), jax.jit(jax.grad(sharded))):
    print(*step(np.ones(3), np.array([5.0, 10.0])))
"""


def test_under_shard_map_each_device_has_its_own_list():
    # j is [1, 2, 0, 0] in the cell of 5, and with its padding [1, 0, 2, 2] in that of 10.
    assert run_alone(SHARDED_GRADIENT).splitlines() == 2 * ["20.0 15.0 25.0"]
