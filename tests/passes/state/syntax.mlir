// RUN: %opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: #texel.target<name = "mine", vulkan = <minor = 2>, capabilities = [Float16, Int64], limits = <workgroup_size = [8, 4, 2], min_texel_offset = -2>, formats = [rgba8 = <storage = true>]>
module attributes {texel.target = #texel.target<name = "mine", vulkan = <major = 1, minor = 2>,
    capabilities = [Int64, Float16], limits = <min_texel_offset = -2, workgroup_size = [8, 4, 2]>,
    formats = [rgba8 = <storage = true>]>} {}

// -----
// expected-error @+1 {{there is no field 'blocks'}}
module attributes {texel.launch = #texel.launch<blocks = [1, 4, 1]>} {}

// -----
// expected-error @+1 {{this list takes 3 values}}
module attributes {texel.launch = #texel.launch<block = [1, 4, 1, 1]>} {}

// -----
// expected-error @+1 {{'write' is no value of this field}}
module attributes {texel.choices = #texel.choices<mode = write>} {}
