// Whether a device can run a kernel, and what it must enable for that.
#pragma once

#include "compiler/core/program/Plan.h"
#include "viewer/gpu/Context.h"

namespace texel::gpu {

/// Throws Error, naming each feature that is missing or the limit that is passed.
DeviceNeeds checkKernel(const Hardware &hardware, const Kernel &kernel);
DeviceNeeds checkProgram(const Hardware &hardware, const Program &program);

/// Throws Error if a launch's buffers are larger than the device can bind, or its images do not suit their
/// views.
void checkLaunch(const Hardware &hardware, const Kernel &kernel, const Plan &plan, const Step &launch);

} // namespace texel::gpu
