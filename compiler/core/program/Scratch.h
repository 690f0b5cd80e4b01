// The Scratch binding: memory that only a kernel sees, but that is too large for its shader or must outlive a
// dispatch. It holds a header, the constant tables, and then an area for each workgroup of the dispatch.
#pragma once

#include <cstdint>

namespace texel::scratch {

// The header's words, which the host writes for each launch.

/// The whole launch's workgroups along x and y. A slice that has several rows or planes has whole ones, so
/// these also number the workgroups of a slice.
constexpr uint32_t kWorkgroupsX = 0;
constexpr uint32_t kWorkgroupsY = 1;
/// How many loop iterations an invocation may run in one dispatch, in a shader that pauses.
constexpr uint32_t kIterations = 2;
constexpr uint32_t kHeaderWords = 4;

} // namespace texel::scratch
