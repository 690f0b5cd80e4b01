"""The exported host, on what Texel's own runtime also has to get right."""
import os

import numpy as np

from harness import kernel, run, texel
from programs import call

EFFECT = """!Depth = memref<?x?xf32, #texel.image<format = d16, mode = fetch>>
!Bytes = memref<4xi8>
!Floats = memref<3xf32>

func.func private @add(%from: !Bytes, %to: !Bytes) {
  %x = gpu.global_id x
  %a = memref.load %from[%x] : !Bytes
  %b = memref.load %to[%x] : !Bytes
  %sum = arith.addi %a, %b : i8
  memref.store %sum, %to[%x] : !Bytes
  return
}

func.func private @keep(%depth: !Depth, %dst: !Floats, %number: f32) attributes {texel.workgroup = [8]} {
  %x = gpu.global_id x
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %coarse = texel.fetch %depth[%c0, %c0] level %c1 : !Depth
  %one = arith.constant 1.0 : f32
  %lanes = gpu.subgroup_reduce add %one : (f32) -> f32
  %all = vector.from_elements %coarse, %number, %lanes : vector<3xf32>
  %own = vector.extract %all[%x] : f32 from vector<3xf32>
  memref.store %own, %dst[%x] : !Floats
  return
}

func.func @effect(%depth: !Depth {texel.mips}, %from: !Bytes, %to: !Bytes, %dst: !Floats, %large: i64)
    attributes {texel.pipeline} {
  %first = arith.constant 9223372036854775800 : i64
  %end = arith.constant 9223372036854775807 : i64
  %step = arith.constant 5 : i64
  scf.for %i = %first to %end step %step : i64 {
    func.call @add(%from, %to) : (!Bytes, !Bytes) -> ()
  }
  %number = arith.sitofp %large : i64 to f32
  func.call @keep(%depth, %dst, %number) : (!Depth, !Floats, f32) -> ()
  return
}
"""
#: By way of a double, this rounds to -2^60.
LARGE = -(2**60 + 2**36 + 1)
NEAREST = -(2**60 + 2**37)

PROGRAM = """#include "effect.hpp"
#include "texel/VulkanHost.hpp"
#include <cstdio>

// Takes the place of the loader's, so that the device seems to be of Vulkan 1.1.
extern "C" void vkGetPhysicalDeviceProperties(VkPhysicalDevice device,
                                              VkPhysicalDeviceProperties *properties) {
  VkPhysicalDeviceProperties2 all{};
  all.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
  vkGetPhysicalDeviceProperties2(device, &all);
  *properties = all.properties;
  properties->apiVersion = VK_API_VERSION_1_1;
}

int main() {
  using namespace kernels::effect;
  texel_interface::VulkanHost host(kKernels);
  // Level 1 starts at byte 18.
  auto depth = host.allocate(kArguments[0], {3, 3}, 2);
  std::memset(depth->data() + 18, 0xFF, 2);
  auto from = host.allocate(kArguments[1], {4}), to = host.allocate(kArguments[2], {4});
  from->data()[0] = 7;
  auto dst = host.allocate(kArguments[3], {3});
  run(host, depth, from, to, dst, {LARGE});
  const float *floats = reinterpret_cast<float *>(dst->data());
  std::printf("%d %.0f %.0f %d\\n", to->data()[0], floats[0], floats[1], floats[2] > 1);
  for (auto wrong : {from, host.allocate(kArguments[2], {3})})
    try {
      run(host, depth, from, wrong, dst, {});
    } catch (const std::runtime_error &error) {
      std::puts(error.what());
    }
}
"""


def test_the_exported_host(tmp_path):
    texel("export", kernel(tmp_path, EFFECT), "-o", tmp_path / "out", "--target", "vulkan1.1",
          "--cap=+Int8,+StorageBuffer8BitAccess,+GroupNonUniformArithmetic")
    assert "storageBuffer8BitAccess" in (tmp_path / "out/effect.hpp").read_text()
    call(os.environ.get("CXX", "c++"), "-std=c++17", "-Wall", "-Wextra", "-Werror", f"-DLARGE={LARGE}", "-I",
         tmp_path / "out", kernel(tmp_path, PROGRAM, "program.cpp"), "-o", tmp_path / "program", "-lvulkan")
    assert call(tmp_path / "program").splitlines() == [
        f"14 1 {NEAREST} 1", "'from' is passed twice to 'add', which writes it",
        "'to' does not have the size that its kernel takes"]


def test_texels_own_host_rounds_once(tmp_path):
    inputs = {"depth": np.zeros((3, 3), np.float32), "from": np.zeros(4, np.int8)}
    assert run(tmp_path, kernel(tmp_path, EFFECT), inputs, "--set", f"large={LARGE}")[1] == NEAREST
