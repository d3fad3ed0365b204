// The formula that defines a distance, alone, for check.py to compile and read.
#include "lib/geometry/vectors.hpp"

#if defined(__CUDACC__) || defined(__HIPCC__)
#define ENTRY __global__
#else
#define ENTRY
#endif

ENTRY void formula(const nbor::Vec3 *points, const nbor::Shift *shift, const nbor::Mat3 *cell,
                   double *result) {
    *result = nbor::length_squared(nbor::displacement(points[0], points[1], *shift, *cell));
}
