// The search as a custom call of XLA, for nbor/jax.py.
#pragma once

namespace nbor::python {

// Returns an XLA_FFI_Handler.
void *xla_handler(bool on_gpu);

} // namespace nbor::python
