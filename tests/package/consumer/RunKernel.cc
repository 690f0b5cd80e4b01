#include "scale.hpp"

#include <cstdio>
#include <texel/VulkanHost.hpp>

int main() try {
  texel_interface::VulkanHost host(kernels::scale::kKernels);
  auto values = host.allocate(kernels::scale::kArguments[0], {3});
  auto *numbers = reinterpret_cast<float *>(values->data());
  numbers[0] = 1, numbers[1] = 2, numbers[2] = 3;

  kernels::scale::Parameters parameters;
  parameters.gain = 1.5F;
  kernels::scale::run(host, values, parameters);
  std::printf("%g %g %g\n", numbers[0], numbers[1], numbers[2]);
} catch (const std::exception &error) {
  std::fputs(error.what(), stderr);
  return 2;
}
