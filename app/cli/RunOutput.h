// How `texel run` shows values and traces.
#pragma once

#include "app/cli/Engine.h"
#include "app/model/json/JsonWriter.h"

namespace texel::cli {

/// What the kernel sees in it.
Array valuesOf(const Named &named);

/// A heading, then a line for each row, with a blank line between slices.
void printValues(const Named &named);

/// `path` with the frame's number in place of its `%d`, `%04d` or `####`; none if it has no such place.
std::optional<std::string> numberedPath(const std::string &path, uint32_t frame);

/// `[NAME=]X,Y[,Z]`. Throws Error.
TraceRequest parseTracePoint(std::string_view text);
void printTrace(const Trace &trace, Dim3 element, const Source &source);
void writeTrace(JsonWriter &json, const Trace &trace);

} // namespace texel::cli
