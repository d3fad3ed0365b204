#include "failure.hpp"

#include <cstring>
#include <new>

#include "sized_structs.hpp"

namespace nbor::mpi {

Failure::Failure(nbor_status status, const char *text) : status(status) {
    std::memcpy(message.data(), text, strnlen(text, message.size() - 1));
}

Failure Failure::from_current_exception() {
    try {
        throw;
    } catch (const Failure &failure) {
        return failure;
    } catch (const InvalidStruct &error) {
        return {NBOR_INVALID_ARGUMENT, error.what()};
    } catch (const std::bad_alloc &) {
        return {NBOR_OUT_OF_MEMORY, "out of host memory; use more nodes or fewer particles"};
    } catch (const std::exception &error) {
        return {NBOR_INTERNAL_ERROR, error.what()};
    }
}

void check_nbor(nbor_status status) {
    if (status != NBOR_OK)
        throw Failure(status, nbor_last_error());
}

void check_mpi(int code) {
    if (code == MPI_SUCCESS)
        return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    Failure failure(NBOR_MPI_ERROR, text.data());
    failure.known_to_all = failure.in_mpi = true;
    throw Failure(failure);
}

} // namespace nbor::mpi
