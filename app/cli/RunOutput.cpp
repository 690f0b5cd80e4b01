#include "app/cli/RunOutput.h"

#include "app/cli/Session.h"
#include "compiler/core/program/Encodings.h"
#include "viewer/image/Encoded.h"
#include "viewer/image/Values.h"

#include <cmath>

namespace texel::cli {
namespace {

std::string elementText(const Array &array, size_t index) {
  std::vector<std::string> lanes(array.element.lanes);
  for (size_t lane = 0; lane < lanes.size(); ++lane)
    lanes[lane] = laneToString(array.element, laneBits(array, (index * lanes.size()) + lane));
  return lanes.size() == 1 ? lanes.front() : cat("(", join(lanes, ", "), ")");
}

} // namespace

Array valuesOf(const Named &named) {
  const auto *image = std::get_if<Image>(&named.contents);
  return image ? valuesOf(*image, named.argument.element) : std::get<Array>(named.contents);
}

void printValues(const Named &named) {
  Array array = valuesOf(named);
  print(cat(named.argument.name, ": ", join(array.shape, "x"), array.shape.empty() ? "" : "x",
            toString(array.element), "\n"));
  Dim3 extent = extentOf(array.shape);
  auto count = static_cast<size_t>(elementCount(array.shape));
  std::string line;
  for (size_t i = 0; i < count; ++i) {
    line += elementText(array, i);
    if ((i + 1) % extent[0] != 0) {
      line += ' ';
      continue;
    }
    bool endsSlice = (i + 1) % (size_t{extent[0]} * extent[1]) == 0 && i + 1 < count;
    print(line + (endsSlice ? "\n\n" : "\n"));
    line.clear();
  }
}

EncodingReport measureEncoding(const Named &blocks, const Signature &signature, const Contents &source) {
  EncodingReport report{blocks.argument.name, signature.arguments[*compressedInput(signature)].name,
                        *blocks.argument.encodes};
  if (shapeOfBlocks(blocks.argument, shapeOf(source)) == shapeOf(blocks.contents))
    report.error = encodingError(encodedPicture(blocks.contents, blocks.argument, &source), source);
  else
    report.error.mismatch = "it has another count of blocks";
  return report;
}

void printEncoding(const EncodingReport &report) {
  const Comparison &error = report.error;
  print(cat(report.name, " as ", report.format, ", against ", report.source, ": ",
            error.mismatch.empty()
                ? cat("PSNR ", briefly(error.psnr), " dB, largest error ", briefly(error.largestError))
                : error.mismatch,
            "\n"));
}

void writeEncodings(JsonWriter &json, const std::vector<EncodingReport> &reports) {
  json.objects("encodings", reports, [&](const EncodingReport &report) {
    json.field("name", report.name);
    json.field("source", report.source);
    json.field("format", report.format);
    if (!report.error.mismatch.empty())
      return json.field("mismatch", report.error.mismatch);
    json.field("largest_error", report.error.largestError);
    json.field("psnr", report.error.psnr);
  });
}

void printRunnerTimes(const FrameReport &report) {
  auto micro = [](double milliseconds) { return cat(std::llround(milliseconds * 1000), "us\n"); };
  print(cat("Compute shader execution time: ", micro(report.milliseconds), "Command buffer submit time: ",
            micro(report.submitMilliseconds), "Wait idle time: ", micro(report.waitMilliseconds)));
}

TraceRequest parseTracePoint(std::string_view text) {
  TraceRequest request;
  std::string coordinates(text);
  if (text.find('=') != std::string_view::npos)
    std::tie(request.memref, coordinates) = splitAssignment(text, "--trace", "[NAME=]X,Y[,Z]");
  if (size_t at = request.memref.rfind('@'); at != std::string::npos) {
    std::optional<uint32_t> level = parseNumber<uint32_t>(request.memref.substr(at + 1));
    if (!level)
      throw Error(cat("--trace: '", request.memref, "' is not a mip level; write NAME@N, as in depths@2"));
    request.level = *level;
    request.memref.resize(at);
  }
  std::vector<std::string_view> parts = split(coordinates, ',');
  for (size_t i = 0; i < parts.size(); ++i) {
    std::optional<uint32_t> coordinate = parseNumber<uint32_t>(parts[i]);
    if (!coordinate || i >= request.element.size())
      throw Error(cat("--trace: '", text, "' is not a position; write X,Y or X,Y,Z, as in 120,80"));
    request.element[i] = *coordinate;
  }
  return request;
}

void printTrace(const Trace &trace, Dim3 element, const Source &source) {
  if (!trace.written)
    return print(cat("nothing wrote ", trace.memref, " at ", point(element), "\n"));
  print(cat(trace.memref, " at ", point(element), " = ", trace.result, "\nwritten by invocation ",
            point(trace.invocation), " of @", trace.kernel, ", in workgroup ", point(trace.workgroup),
            " of pass ", trace.launch, "\n\n"));
  std::multimap<uint32_t, const TraceRead *> reads;
  for (const TraceRead &read : trace.reads)
    reads.emplace(read.step, &read);
  std::string text = normalizeText(source.text);
  std::vector<std::string_view> lines = split(text, '\n');

  std::vector<std::vector<std::string>> rows = {{"line", "value", "source"}};
  for (uint32_t i = 0; i < trace.steps.size(); ++i) {
    const TraceStep &step = trace.steps[i];
    std::string_view line = step.location.line - 1 < lines.size() ? lines[step.location.line - 1] : "";
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    std::string remarks = i == trace.firstNan ? "  <- the first NaN" : "";
    for (auto [read, end] = reads.equal_range(i); read != end; ++read)
      remarks += cat("  <- ", read->second->memref, " at ", point(read->second->element),
                     read->second->level == 0 ? "" : cat(" of level ", read->second->level));
    rows.push_back({cat(step.location.line),
                    cat(step.name == "store" ? "" : "%", step.name, " = ", step.value), cat(line, remarks)});
  }
  print(table(rows));
  if (trace.droppedSteps != 0)
    print(cat("and ", trace.droppedSteps, " more steps\n"));
  if (trace.firstNan)
    print(cat("\nthe first NaN is %", trace.steps[*trace.firstNan].name, ", on line ",
              trace.steps[*trace.firstNan].location.line, "\n"));
  printMessages(trace.messages);
}

void writeTrace(JsonWriter &json, const Trace &trace) {
  json.field("memref", trace.memref);
  json.field("written", trace.written);
  if (!trace.written)
    return;
  json.field("result", trace.result);
  json.field("kernel", trace.kernel);
  json.field("pass", trace.launch);
  json.field("invocation", trace.invocation);
  json.field("workgroup", trace.workgroup);
  json.field("first_nan", trace.firstNan);
  json.objects("steps", trace.steps, [&](const TraceStep &step) {
    json.field("line", step.location.line);
    json.field("name", step.name);
    json.field("type", step.type);
    json.field("value", step.value);
  });
  json.field("steps_dropped", trace.droppedSteps);
  json.objects("reads", trace.reads, [&](const TraceRead &read) {
    json.field("memref", read.memref);
    json.field("element", read.element);
    json.field("level", read.level);
    json.field("step", read.step);
  });
  writeFindings(json, trace.findings);
  writeMessages(json, trace.messages);
}

} // namespace texel::cli
