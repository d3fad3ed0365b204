// Estimates how many SASS instructions a launch would execute, from how often each PTX line ran.
#pragma once

#include <unordered_map>

#include "load/cubin.hpp"

namespace ptxsim {

struct SassCount {
    double all = 0, fp64 = 0;
    double local = 0; // loads and stores of the stack; the PTX does not show those of spills
    // A cruder figure, to judge the first by: each instruction runs as often as its own PTX line.
    double by_line = 0;
    std::unordered_map<int, double> of_line;
};

using LineCounts = std::unordered_map<int, uint64_t>;

class SassEstimator {
  public:
    // `opcodes` holds the PTX opcode of each line that has one.
    SassEstimator(const MachineCode &code,
                  const std::unordered_map<int, std::string_view> &opcodes);

    SassCount estimate(const LineCounts &executions) const;

  private:
    struct Step {
        int line;
        int copies; // of the line in the machine code; 0 if it is no PTX instruction
        bool is_fp64, is_local;
    };

    using Block = std::vector<Step>;

    static bool is_mostly_copies(const Block &block);

    std::vector<Block> blocks_;
};

} // namespace ptxsim
