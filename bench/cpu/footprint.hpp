// What the memory probe writes to its standard output.
#pragma once

namespace bench {

struct Footprint {
    double atoms = 0;
    double entries = 0;
    double peak_resident_bytes = 0;
    double held_bytes = 0;
};

} // namespace bench
