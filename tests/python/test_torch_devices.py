"""What the operator does for a GPU, as far as PyTorch shows it without one."""

import numpy as np
import pytest

import nbor

torch = pytest.importorskip("torch")
from torch._subclasses import FakeTensorMode  # noqa: E402
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402

from nbor import _torch_operator  # noqa: E402

pytestmark = pytest.mark.skipif(not torch.backends.cuda.is_built(), reason="PyTorch lacks CUDA")


@pytest.mark.parametrize(("on_device", "operator"), [(False, "queued_search"), (True, "search")])
def test_a_search_that_must_fetch_its_cutoff_stays_out_of_cuda_graphs(on_device, operator):
    def search(x, cutoff):
        return nbor.torch.neighbor_list("j", x, cutoff if on_device else 2.0, capacity=9)

    with FakeTensorMode():
        traced = make_fx(search)(torch.empty(5, 3, device="cuda"), torch.empty((), device="cuda"))
    assert f"nbor.{operator}.default" in traced.code


def test_an_allocator_may_refuse_the_observer(monkeypatch):
    offered = []

    def refuse(observer):
        offered.append(observer)
        raise RuntimeError("cudaMallocAsync does not yet support attachOutOfMemoryObserver")

    monkeypatch.setattr(torch._C, "_cuda_attach_out_of_memory_observer", refuse)
    _torch_operator.yield_to_pytorch.__wrapped__()
    assert offered == [_torch_operator.free_idle_storage]


@pytest.mark.parametrize("is_capturing", [False, True])
def test_the_observer_frees_nothing_during_a_capture(is_capturing, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: is_capturing)
    nbor.neighbor_list("i", np.zeros((2, 3)), 1.0)
    _torch_operator.free_idle_storage(0, 1, 1, 0)
    assert (nbor.empty_cache() > 0) == is_capturing
