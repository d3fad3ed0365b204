#include "request.hpp"

#include <charconv>
#include <stdexcept>
#include <string>

#include "nbor.h"

namespace check {

const char *const usage = R"(Usage: nbor-check [--particles N] [DEVICE]...

Names nbor's backends and devices, verifies a few lists on each, and times a build.
A GPU's lists are compared with the CPU's, and the CPU's with a test of every pair.

  DEVICE         cpu, cuda, hip, or one GPU such as cuda:0; by default, all that are found
  --particles N  the size of the timed system; by default, 100000
  --version      print the version of the library
  --help         print this text

Exit status:
  0   every device that was checked works
  1   a list is wrong, a call failed, or a GPU is visible but cannot be used
  2   the command line is wrong
  77  a DEVICE that was named is absent, and nothing else failed
)";

namespace {

constexpr int32_t backends[] = {NBOR_CPU, NBOR_CUDA, NBOR_HIP};

int32_t read_number(std::string_view text, int32_t least, int32_t most, const std::string &what) {
    int32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || number < least || number > most)
        throw std::invalid_argument(what + " must be from " + std::to_string(least) + " to " +
                                    std::to_string(most) + ", not '" + std::string(text) + "'");
    return number;
}

Choice read_choice(std::string_view text) {
    for (const int32_t backend : backends) {
        const std::string name = nbor_backend_name(backend);
        if (text == name)
            return {backend, std::nullopt, true};
        if (backend != NBOR_CPU && text.starts_with(name + ':'))
            return {backend, read_number(text.substr(name.size() + 1), 0, 9999, "a GPU's number"),
                    true};
    }
    throw std::invalid_argument("'" + std::string(text) + "' is no option or device");
}

} // namespace

Request read_request(const std::vector<std::string_view> &arguments) {
    Request request;
    for (size_t k = 0; k < arguments.size(); ++k) {
        if (arguments[k] == "--help" || arguments[k] == "-h")
            request.help = true;
        else if (arguments[k] == "--version")
            request.version = true;
        else if (arguments[k] == "--particles")
            request.particles = read_number(++k < arguments.size() ? arguments[k] : "", 1,
                                            100'000'000, "--particles");
        else
            request.choices.push_back(read_choice(arguments[k]));
    }
    if (request.choices.empty())
        for (const int32_t backend : backends)
            request.choices.push_back({backend, std::nullopt, false});
    return request;
}

} // namespace check
