// How a kernel says that an earlier launch gives its grid.
#pragma once

#include "compiler/dialect/Texel.h"

namespace texel {

namespace attr {
/// On the argument that texel-launch-indirectly appends: `IndirectGrid::fixed`, as an array of i32.
constexpr llvm::StringLiteral kLaunchSize = "texel.launch_size";
} // namespace attr

std::optional<IndirectGrid> indirectGridOf(FunctionOpInterface kernel);

/// A source may not have that attribute: nothing would keep its counts within the device's limits.
LogicalResult refuseOwnLaunchSizes(FunctionOpInterface entry);

} // namespace texel
