// How `texel run` shows values and traces.
#pragma once

#include "app/cli/Engine.h"
#include "app/model/json/JsonWriter.h"
#include "viewer/image/Compare.h"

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

/// How well an output that `encodes` a picture stands for its source.
struct EncodingReport {
  std::string name;
  std::string source;
  Format format = Format::Bc1;
  Comparison error;
};
EncodingReport measureEncoding(const Named &blocks, const Signature &signature, const Contents &source);
void printEncoding(const EncodingReport &report);
/// The field `encodings`.
void writeEncodings(JsonWriter &json, const std::vector<EncodingReport> &reports);

} // namespace texel::cli
