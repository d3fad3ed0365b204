#include "counted.hpp"

namespace bench {

std::vector<CountedWorkload> counted_lists() {
    return {};
}

} // namespace bench
