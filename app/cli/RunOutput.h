// How `texel run` shows values and traces.
#pragma once

#include "app/cli/Engine.h"
#include "app/model/json/JsonWriter.h"

namespace texel::cli {

/// What the kernel sees in it.
Array valuesOf(const Named &named);

/// A heading, then a line for each row, with a blank line between slices.
void printValues(const Named &named);

/// `[NAME=]X,Y[,Z]`. Throws Error.
TraceRequest parseTracePoint(std::string_view text);
void printTrace(const Trace &trace, Dim3 element, const Source &source);
void writeTrace(JsonWriter &json, const Trace &trace);

/// What upstream's Vulkan runner says of a run, which is all that a `main` that prints nothing has to show.
void printRunnerTimes(const FrameReport &report);

} // namespace texel::cli
