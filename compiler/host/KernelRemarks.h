// What the passes over a whole program say about a kernel that they made, or left alone.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

/// Adds a note to all that are compiled from this kernel, once for each line and message.
void noteOnKernel(FunctionOpInterface kernel, NoteTopic topic, Location location, const std::string &message);
/// Records the source's kernels that a fused one stands for.
void setParts(FunctionOpInterface kernel, std::vector<std::string> parts);
/// The notes and the parts, on a kernel or on its module. They stay out of the kernel's own compilation, and
/// so of its cache.
Kernel remarksOn(Operation *kernel);
void copyRemarks(Operation *from, Operation *to);

} // namespace texel
