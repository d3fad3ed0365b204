// nbor-check: finds the devices that were asked for, has each examined, and gives the verdict.
#include <cstdio>
#include <cstdlib>

#include "examiner.hpp"
#include "request.hpp"

namespace check {
namespace {

enum ExitStatus { passed = 0, failed = 1, misused = 2, absent = 77 };

// A scheduler's setting is a common reason for a GPU to be missing.
void print_visibility(int32_t backend) {
    std::vector<const char *> variables{"CUDA_VISIBLE_DEVICES"};
    if (backend == NBOR_HIP)
        variables.insert(variables.end(), {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"});
    for (const char *variable : variables)
        if (const char *value = std::getenv(variable))
            std::printf("  %s is set to '%s'\n", variable, value);
}

// If there are none, it prints why.
std::vector<Device> find_devices(const Choice &choice) {
    const char *name = nbor_backend_name(choice.backend);
    int32_t count = 0;
    std::vector<Device> devices;
    if (choice.backend == NBOR_CPU) {
        devices.push_back({NBOR_CPU});
    } else if (nbor_query_backend(choice.backend, &count) != NBOR_OK) {
        std::printf("%s: not available: %s\n", name, nbor_last_error());
    } else if (choice.gpu >= count) {
        std::printf("%s:%d: not available: the last GPU is %s:%d\n", name, *choice.gpu, name,
                    count - 1);
    } else {
        for (int32_t number = 0; number < count; ++number)
            if (choice.gpu.value_or(number) == number)
                devices.push_back({choice.backend, number});
    }
    if (devices.empty())
        print_visibility(choice.backend);
    return devices;
}

void print_verdict(const char *verdict, const std::string &names) {
    if (!names.empty())
        std::printf("%s:%s\n", verdict, names.c_str());
}

std::string name_of(int32_t backend, std::optional<int32_t> gpu) {
    return nbor_backend_name(backend) + (gpu ? ':' + std::to_string(*gpu) : "");
}

ExitStatus run(const Request &request) {
    if (request.help) {
        std::fputs(usage, stdout);
        return passed;
    }
    std::printf("nbor %s\n", nbor_version());
    if (request.version)
        return passed;

    const Examiner examiner(request.particles);
    std::string working, faulty, missing;
    for (const Choice &choice : request.choices) {
        const std::vector<Device> devices = find_devices(choice);
        if (devices.empty() && choice.required)
            missing += ' ' + name_of(choice.backend, choice.gpu);
        for (const Device device : devices) {
            const std::string name =
                device.is_gpu() ? name_of(device.backend, device.number) : name_of(NBOR_CPU, {});
            (examiner.examine(device) ? working : faulty) += ' ' + name;
        }
    }
    std::printf("\n");
    print_verdict("Passed", working);
    print_verdict("Absent", missing);
    print_verdict("FAILED", faulty);
    return !faulty.empty() ? failed : !missing.empty() ? absent : passed;
}

} // namespace
} // namespace check

int main(int argc, char **argv) {
    // A GPU runtime may abort the process, and the output must show how far it got.
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    try {
        return check::run(check::read_request({argv + 1, argv + argc}));
    } catch (const std::invalid_argument &error) {
        std::fprintf(stderr, "nbor-check: %s; see nbor-check --help\n", error.what());
        return check::misused;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "nbor-check: %s\n", error.what());
        return check::failed;
    }
}
