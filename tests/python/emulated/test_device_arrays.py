"""The GPU kit's checks, with the emulated library and the stand-in for CuPy beside this file."""

import cupy
import numpy as np
import pytest
import tensor_checks

import nbor


def test_the_kits_checks_pass(capsys):
    assert tensor_checks.run_checks(tensor_checks.CuPy())
    assert "SKIPPED" not in capsys.readouterr().out


def test_the_kit_notices_work_on_another_stream(monkeypatch):
    monkeypatch.setattr(cupy.cuda, "get_current_stream", lambda: cupy.streams[0])
    with pytest.raises(AssertionError):
        tensor_checks.the_current_stream(tensor_checks.CuPy())


def test_the_kit_times_its_batch(capsys):
    tensor_checks.time_a_batch(tensor_checks.CuPy(), cells=2, calls=1)
    assert "| ijSD |" in capsys.readouterr().out


def test_rows_in_reverse():
    positions = cupy.asarray([[0.0, 0, 0], [5, 0, 0], [6, 0, 0]])[::-1]
    assert nbor.neighbor_list("j", positions, 2.0).tolist() == [1, 0]


def test_errors_found_on_the_device():
    with pytest.raises(ValueError, match="particle 1"):
        nbor.neighbor_list("i", cupy.asarray([[0, 0, 0], [0, np.inf, 0]]), 1.0)


def test_a_device_out_of_memory():
    positions = cupy.asarray(np.zeros((2, 3)))
    nbor.empty_cache()
    cupy.library.nbor_emulator_fail_allocation(cupy.c_int64(2))
    with pytest.raises(MemoryError, match="allocate"):
        nbor.neighbor_list("i", positions, 1.0)
    assert nbor.neighbor_list("i", positions, 1.0).tolist() == [0, 1]
