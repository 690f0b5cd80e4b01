// The error that Vulkan allows a program for the filtering, decoding and transcendental functions that it
// uses.
#pragma once

#include "compiler/core/program/Program.h"
#include "viewer/image/Compare.h"

namespace texel {

/// Against the reference.
Slack slackOf(const Program &program, const Target &target);
/// Between two programs on one device. Hardware that both use alike earns no slack.
Slack slackBetween(const Program &a, const Program &b, const Target &target);

} // namespace texel
